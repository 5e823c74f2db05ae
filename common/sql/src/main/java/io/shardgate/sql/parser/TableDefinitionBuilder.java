package io.shardgate.sql.parser;

import static java.util.stream.Collectors.joining;

import io.shardgate.error.ErrorCode;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.settings.TableSettings;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.ast.TtlRule;
import io.shardgate.sql.grammar.ClickHouseLexer;
import io.shardgate.sql.grammar.ClickHouseParser.ConstraintContext;
import io.shardgate.sql.grammar.ClickHouseParser.DirectionContext;
import io.shardgate.sql.grammar.ClickHouseParser.ElementContext;
import io.shardgate.sql.grammar.ClickHouseParser.ElementsContext;
import io.shardgate.sql.grammar.ClickHouseParser.EngineClauseContext;
import io.shardgate.sql.grammar.ClickHouseParser.ExpressionContext;
import io.shardgate.sql.grammar.ClickHouseParser.IndexBodyContext;
import io.shardgate.sql.grammar.ClickHouseParser.ItemContext;
import io.shardgate.sql.grammar.ClickHouseParser.NameContext;
import io.shardgate.sql.grammar.ClickHouseParser.ParenthesizedContext;
import io.shardgate.sql.grammar.ClickHouseParser.PlainContext;
import io.shardgate.sql.grammar.ClickHouseParser.ProjectionContext;
import io.shardgate.sql.grammar.ClickHouseParser.SettingsContext;
import io.shardgate.sql.grammar.ClickHouseParser.StorageClauseContext;
import io.shardgate.sql.grammar.ClickHouseParser.StorageContext;
import io.shardgate.sql.grammar.ClickHouseParser.TtlContext;
import io.shardgate.sql.grammar.ClickHouseParser.TtlRuleContext;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;

/** Turns the parse tree of a table's column list and engine into their definitions. */
final class TableDefinitionBuilder {
    private final ExpressionBuilder expressions;
    private final TerminalReader terminals;
    private final ColumnDefinitionBuilder columns;
    private final Map<String, String> statementSettings = new LinkedHashMap<>();

    TableDefinitionBuilder(ExpressionBuilder expressions) {
        this.expressions = expressions;
        terminals = expressions.terminals();
        columns = new ColumnDefinitionBuilder(expressions);
    }

    List<ColumnDefinition> columns(@Nullable ElementsContext elements) {
        return each(elements, ElementContext::column)
                .flatMap(column -> columns.flattened(column).stream())
                .toList();
    }

    /** An ordinary view may also list only names, which then rename its query's columns. */
    List<ColumnDefinition> columnsOfView(@Nullable ElementsContext elements) {
        if (each(elements, ElementContext::column)
                .anyMatch(column -> column.columnBody().getChildCount() > 0)) {
            return columns(elements);
        }
        return each(elements, ElementContext::column)
                .map(column -> ColumnDefinition.of(
                        new Field(terminals.columnName(column.columnName()), ColumnDefinition.UNTYPED)))
                .toList();
    }

    List<TableElement> elements(@Nullable ElementsContext elements) {
        return Stream.<Stream<TableElement>>of(
                        each(elements, ElementContext::index).map(index -> index(index.name(), index.indexBody())),
                        each(elements, ElementContext::constraint).map(this::constraint),
                        each(elements, ElementContext::projection).map(this::projection))
                .flatMap(Function.identity())
                .toList();
    }

    TableElement index(NameContext name, IndexBodyContext index) {
        String parameters = index.parameters.stream()
                .map(expressions::checked)
                .map(SqlPrinter::unaliased)
                .collect(joining(", "));
        return new TableElement.Index(
                terminals.name(name),
                expressions.checked(index.expression(0)),
                index.word().getText() + (parameters.isEmpty() ? "" : "(" + parameters + ")") + " GRANULARITY "
                        + (index.NUMBER() == null ? "1" : TerminalReader.number(index.NUMBER())));
    }

    TableElement constraint(ConstraintContext constraint) {
        return new TableElement.Constraint(
                terminals.name(constraint.name()),
                expressions.checked(constraint.expression()),
                constraint.CHECK() != null);
    }

    TableElement projection(ProjectionContext projection) {
        String text = projection.select() != null
                ? "(" + SqlPrinter.print(AstLimits.checked(expressions.selects().select(projection.select()))) + ")"
                : "INDEX " + SqlPrinter.unaliased(expressions.checked(projection.expression())) + " TYPE "
                        + projection.word().getText();
        if (projection.assignments() != null) {
            text += " WITH SETTINGS (" + SqlPrinter.print(terminals.assignments(projection.assignments())) + ")";
        }
        return new TableElement.Projection(terminals.name(projection.name()), text);
    }

    /** Returns null if the table names neither an engine nor a key. The column list may declare the PRIMARY KEY. */
    @Nullable
    StorageDefinition storage(@Nullable StorageContext storage, @Nullable ElementsContext elements) {
        Map<Integer, List<Expression>> keys = new HashMap<>();
        List<Expression> inlineKey = inlinePrimaryKey(elements);
        if (!inlineKey.isEmpty()) {
            keys.put(ClickHouseLexer.PRIMARY, inlineKey);
        } else if (storage == null) {
            return null;
        }
        Set<Integer> descending = new HashSet<>();
        List<SettingsContext> settings = new ArrayList<>();
        List<TtlRule> ttl = List.of();
        for (StorageClauseContext clause :
                storage == null ? List.<StorageClauseContext>of() : storage.storageClause()) {
            if (clause.settings() != null) {
                settings.add(clause.settings());
            } else if (clause.ttl() != null && ttl.isEmpty()) {
                ttl = ttl(clause.ttl());
            } else if (clause.ttl() != null || keys.put(clause.getStart().getType(), key(clause, descending)) != null) {
                throw FailFastParser.syntaxError(clause.getStart(), "the table already has this clause");
            }
        }
        EngineClauseContext engine = storage == null ? null : storage.engineClause();
        List<Expression> sampleBy = keys.get(ClickHouseLexer.SAMPLE);
        String engineName = engine == null ? "MergeTree" : engineName(engine);
        return new StorageDefinition(
                engineName,
                engine == null
                        ? List.of()
                        : engine.expression().stream().map(expressions::checked).toList(),
                keys.getOrDefault(ClickHouseLexer.PARTITION, List.of()),
                sortKey(keys.get(ClickHouseLexer.ORDER), keys.get(ClickHouseLexer.PRIMARY)),
                Set.copyOf(descending),
                shorterKey(keys.get(ClickHouseLexer.PRIMARY), keys.get(ClickHouseLexer.ORDER)),
                sampleBy == null ? null : sampleBy.get(0),
                ttl,
                tableSettings(engineName, terminals.settings(settings)));
    }

    List<TtlRule> ttl(TtlContext ttl) {
        return ttl.ttlRule().stream().map(this::ttlRule).toList();
    }

    private TtlRule ttlRule(TtlRuleContext rule) {
        if (rule.rollup() != null) {
            throw FailFastParser.located(
                    rule.rollup().getStart(),
                    UnsupportedSyntax.error(
                            "TTL with GROUP BY",
                            "Let a materialized view keep the totals in a table with a longer TTL"));
        }
        Expression time = expressions.checked(rule.time);
        if (rule.RECOMPRESS() != null) {
            return new TtlRule.StorageHint(
                    time, "RECOMPRESS CODEC(" + ColumnDefinitionBuilder.text(rule.codecs()) + ")");
        }
        if (rule.TO() != null) {
            return new TtlRule.StorageHint(
                    time,
                    (rule.DISK() != null ? "TO DISK " : "TO VOLUME ")
                            + (rule.ifExists() != null ? "IF EXISTS " : "")
                            + SqlPrinter.quoteString(TerminalReader.string(rule.STRING())));
        }
        return new TtlRule.Delete(time, rule.where == null ? null : expressions.checked(rule.where));
    }

    /** The settings that {@link #storage} has found among a table's, but that belong to the statement. */
    Map<String, String> statementSettings() {
        return statementSettings;
    }

    /** As in ClickHouse, one clause may mix both kinds of setting. A name that both kinds have is the table's. */
    private Map<String, String> tableSettings(String engine, Map<String, String> given) {
        Map<String, String> own = new LinkedHashMap<>();
        given.forEach((name, value) -> {
            if (!TableSettings.ofEngine(engine).knows(name) && StatementSettings.REGISTRY.knows(name)) {
                statementSettings.put(name, value);
            } else if (!value.equals(Settings.DEFAULT)) {
                own.put(name, value);
            }
        });
        return Collections.unmodifiableMap(own);
    }

    static String engineName(EngineClauseContext engine) {
        return (engine.NULL() != null ? engine.NULL() : engine.word()).getText();
    }

    private List<Expression> key(StorageClauseContext clause, Set<Integer> descending) {
        if (clause.SAMPLE() != null) {
            return List.of(expressions.checked(clause.expression()));
        }
        return clause.ORDER() != null
                ? orderBy(clause.expression(), clause.direction(), descending)
                : key(clause.expression());
    }

    /** Returns the key, and adds the positions in it that say DESC to {@code descending}. */
    List<Expression> orderBy(ExpressionContext context, @Nullable DirectionContext ofAll, Set<Integer> descending) {
        if (ofAll == null
                && context instanceof PlainContext plain
                && plain.operand() instanceof ParenthesizedContext group
                && group.direction(0) != null) {
            List<Expression> key = new ArrayList<>();
            for (ParseTree child : group.children) {
                if (child instanceof ItemContext item) {
                    key.add(AstLimits.checked(expressions.item(item)));
                } else if (child instanceof DirectionContext direction && direction.DESC() != null) {
                    descending.add(key.size() - 1);
                }
            }
            return List.copyOf(key);
        }
        List<Expression> key = key(context);
        if (ofAll != null && ofAll.DESC() != null) {
            IntStream.range(0, key.size()).forEach(descending::add);
        }
        return key;
    }

    private List<Expression> key(ExpressionContext context) {
        Expression key = expressions.checked(context);
        return key instanceof Call call && call.function().equals("tuple") ? call.arguments() : List.of(key);
    }

    private List<Expression> inlinePrimaryKey(@Nullable ElementsContext elements) {
        return Stream.concat(
                        each(elements, ElementContext::expression).flatMap(key -> key(key).stream()),
                        each(elements, ElementContext::column)
                                .filter(column -> ColumnDefinitionBuilder.isPrimaryKey(column.columnBody()))
                                .map(column -> Identifier.of(terminals.columnName(column.columnName()))))
                .toList();
    }

    private static @Nullable List<Expression> shorterKey(
            @Nullable List<Expression> primaryKey, @Nullable List<Expression> orderBy) {
        return primaryKey != null && orderBy != null && primaryKey.size() < orderBy.size() ? primaryKey : null;
    }

    private static @Nullable List<Expression> sortKey(
            @Nullable List<Expression> orderBy, @Nullable List<Expression> primaryKey) {
        if (orderBy == null) {
            return primaryKey;
        }
        if (primaryKey != null && Collections.indexOfSubList(orderBy, primaryKey) != 0) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The PRIMARY KEY must be a prefix of ORDER BY");
        }
        return orderBy;
    }

    private static <T> Stream<T> each(@Nullable ElementsContext elements, Function<ElementContext, T> kind) {
        return elements == null
                ? Stream.empty()
                : elements.element().stream().map(kind).filter(Objects::nonNull);
    }
}

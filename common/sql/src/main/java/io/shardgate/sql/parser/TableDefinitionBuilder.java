package io.shardgate.sql.parser;

import static java.util.stream.Collectors.joining;

import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.grammar.ClickHouseLexer;
import io.shardgate.sql.grammar.ClickHouseParser.CodecContext;
import io.shardgate.sql.grammar.ClickHouseParser.ColumnContext;
import io.shardgate.sql.grammar.ClickHouseParser.ElementContext;
import io.shardgate.sql.grammar.ClickHouseParser.ElementsContext;
import io.shardgate.sql.grammar.ClickHouseParser.EngineClauseContext;
import io.shardgate.sql.grammar.ClickHouseParser.ExpressionContext;
import io.shardgate.sql.grammar.ClickHouseParser.IndexContext;
import io.shardgate.sql.grammar.ClickHouseParser.NullabilityContext;
import io.shardgate.sql.grammar.ClickHouseParser.StorageClauseContext;
import io.shardgate.sql.grammar.ClickHouseParser.StorageContext;
import io.shardgate.type.DataType;
import io.shardgate.type.NullableType;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the parse tree of a table's columns, indexes and engine into their definitions. */
final class TableDefinitionBuilder {
    private final ExpressionBuilder expressions;
    private final TerminalReader terminals;

    TableDefinitionBuilder(ExpressionBuilder expressions) {
        this.expressions = expressions;
        terminals = expressions.terminals();
    }

    List<ColumnDefinition> columns(@Nullable ElementsContext elements) {
        return each(elements, ElementContext::column).map(this::column).toList();
    }

    List<String> indexes(@Nullable ElementsContext elements) {
        return each(elements, ElementContext::index).map(this::index).toList();
    }

    ColumnDefinition column(ColumnContext column) {
        String name = terminals.columnName(column.columnName());
        if (column.type() == null) {
            throw column.expression() == null
                    ? FailFastParser.syntaxError(column.getStart(), "the column has no type")
                    : ErrorCode.NOT_IMPLEMENTED.exception(
                            "A column's type is not inferred from its expression. Give " + name + " a type");
        }
        DataType type = DataTypeBuilder.type(column.type());
        for (NullabilityContext nullability : column.nullability()) {
            if (type.isNullable()) {
                throw FailFastParser.syntaxError(nullability.getStart(), "the type is already Nullable");
            }
            type = nullability.NOT() == null ? new NullableType(type) : type;
        }
        return new ColumnDefinition(
                name,
                type,
                column.expression() == null ? null : expression(column.expression()),
                column.MATERIALIZED() != null,
                column.STRING().stream().map(TerminalReader::string).collect(joining(" ")),
                column.codec().stream().map(CodecContext::getText).collect(joining(", ")));
    }

    private String index(IndexContext index) {
        String arguments = index.value().stream()
                .map(terminals::value)
                .map(SqlPrinter::print)
                .collect(joining(", "));
        return "%s %s TYPE %s%s GRANULARITY %s"
                .formatted(
                        SqlPrinter.quoteIdentifier(terminals.name(index.name())),
                        SqlPrinter.unaliased(expression(index.expression())),
                        index.word().getText(),
                        arguments.isEmpty() ? "" : "(" + arguments + ")",
                        index.NUMBER() == null ? "1" : TerminalReader.number(index.NUMBER()));
    }

    /** The column list is needed too, because it may declare the PRIMARY KEY. */
    StorageDefinition storage(StorageContext storage, @Nullable ElementsContext elements) {
        Map<Integer, List<Expression>> keys = new HashMap<>();
        List<Expression> inlineKey = inlinePrimaryKey(elements);
        if (!inlineKey.isEmpty()) {
            keys.put(ClickHouseLexer.PRIMARY, inlineKey);
        }
        for (StorageClauseContext clause : storage.storageClause()) {
            if (clause.expression() != null
                    && keys.put(clause.getStart().getType(), key(clause.expression())) != null) {
                throw FailFastParser.syntaxError(clause.getStart(), "the table already has this clause");
            }
        }
        EngineClauseContext engine = storage.engineClause();
        return new StorageDefinition(
                engine == null ? "MergeTree" : (engine.NULL() != null ? engine.NULL() : engine.word()).getText(),
                engine == null
                        ? List.of()
                        : engine.expression().stream().map(this::expression).toList(),
                keys.getOrDefault(ClickHouseLexer.PARTITION, List.of()),
                sortKey(keys.get(ClickHouseLexer.ORDER), keys.get(ClickHouseLexer.PRIMARY)),
                terminals.settings(storage.storageClause().stream()
                        .map(StorageClauseContext::settings)
                        .filter(Objects::nonNull)
                        .toList()));
    }

    List<Expression> inlinePrimaryKey(@Nullable ElementsContext elements) {
        return Stream.concat(
                        each(elements, ElementContext::expression).flatMap(key -> key(key).stream()),
                        each(elements, ElementContext::column)
                                .filter(column -> column.PRIMARY() != null)
                                .map(column -> Identifier.of(terminals.columnName(column.columnName()))))
                .toList();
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

    private List<Expression> key(ExpressionContext context) {
        Expression key = expression(context);
        return key instanceof Call call && call.function().equals("tuple") ? call.arguments() : List.of(key);
    }

    private Expression expression(ExpressionContext expression) {
        return AstLimits.checked(expressions.visit(expression));
    }

    private static <T> Stream<T> each(@Nullable ElementsContext elements, Function<ElementContext, T> kind) {
        return elements == null
                ? Stream.empty()
                : elements.element().stream().map(kind).filter(Objects::nonNull);
    }
}

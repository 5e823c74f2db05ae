package io.shardgate.query.planner;

import io.shardgate.block.Block;
import io.shardgate.collapse.CollapseRule;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.query.aggregate.AggregateCall;
import io.shardgate.query.context.QueryContext;
import io.shardgate.query.context.Relation;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.NamedExpression;
import io.shardgate.query.expression.UniqueColumnNames;
import io.shardgate.query.plan.NumbersStep;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.query.plan.ProjectStep;
import io.shardgate.query.plan.ShardScanStep;
import io.shardgate.query.plan.StreamStep;
import io.shardgate.query.plan.ValuesStep;
import io.shardgate.query.scan.FinalScan;
import io.shardgate.query.scan.PartScan;
import io.shardgate.query.scan.PartVirtualColumn;
import io.shardgate.settings.SelectSettings;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.Select.From;
import io.shardgate.sql.ast.Select.FromArrayJoin;
import io.shardgate.sql.ast.Select.FromFunction;
import io.shardgate.sql.ast.Select.FromJoin;
import io.shardgate.sql.ast.Select.FromSubquery;
import io.shardgate.sql.ast.Select.FromTable;
import io.shardgate.sql.ast.Select.FromUnion;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans a FROM clause into a {@link FromScope}. The clause may be a table, a view, {@code numbers()}, a subquery, a union or a
 * join.
 *
 * @param subqueries plans a nested query
 * @param views plans the query of a view, which sees nothing of the query that reads it
 * @param aliases the query's aliases, which ON and ARRAY JOIN may use where no column has the name
 */
record FromPlanner(
        QueryContext context,
        TableFilters filters,
        UniqueColumnNames names,
        Function<Select, QueryPlan> subqueries,
        Function<Select, QueryPlan> views,
        List<Aliased> aliases) {
    private static final TableName ALL_NUMBERS = new TableName("system", "numbers");
    private static final Field DUMMY = new Field("dummy", SimpleType.UINT8);

    FromScope of(@Nullable From from) {
        if (from instanceof FromTable table) {
            return table(table);
        }
        if (from instanceof FromFunction function) {
            return function(function);
        }
        if (from instanceof FromSubquery subquery) {
            return query(subqueries.apply(subquery.select()), qualifiers(subquery.alias()));
        }
        if (from instanceof FromUnion union) {
            return query(
                    QueryPlan.union(union.selects().stream().map(subqueries).toList()), qualifiers(union.alias()));
        }
        if (from instanceof FromJoin join) {
            boolean usesNulls = join.usesNulls().orElse(context.settings().get(SelectSettings.JOIN_USE_NULLS));
            return new JoinPlanner(join, of(join.left()), of(join.right()), this::resolver, names).source(usesNulls);
        }
        if (from instanceof FromArrayJoin join) {
            FromScope rows = of(join.left());
            return ArrayJoinPlanner.of(join, rows, resolver(rows), names);
        }
        return rows(
                new Relation.InMemory(new Block(List.of(DUMMY), List.of(new LongColumn(new long[1])), 1)), List.of());
    }

    private NameResolver resolver(FromScope source) {
        return new NameResolver(source, context, List.of(), aliases);
    }

    private FromScope table(FromTable table) {
        TableName name = table.name().inDatabase(context.database());
        if (name.equals(ALL_NUMBERS)) {
            return filtered(numbers(0, -1, table.alias()), name, table.alias());
        }
        Relation relation = context.tables().apply(name);
        FromScope rows = filtered(relation(relation, table, name), name, table.alias());
        // ClickHouse passes the filters on to the shards, where they name the local table.
        Relation stored = relation instanceof Relation.WithAliases withAliases ? withAliases.stored() : relation;
        return stored instanceof Relation.Sharded sharded
                        && !sharded.localTable().equals(name)
                ? filtered(rows, sharded.localTable(), "")
                : rows;
    }

    /** Applies the table's additional filter. It sees the table's columns, and none of the query's aliases. */
    private FromScope filtered(FromScope rows, TableName table, String alias) {
        Expression written = filters.conditionOf(table, alias).orElse(null);
        if (written == null) {
            return rows;
        }
        Expression condition = new NameResolver(rows, context, List.of(written), List.of()).resolve(written);
        AggregateCall.refuseIn(List.of(condition), "additional_table_filters");
        return new FromScope(rows.entries(), rows.fields(), used -> {
            Set<String> inputs = new HashSet<>(used);
            inputs.addAll(ExpressionTrees.columns(List.of(condition)));
            PlanBuilder builder = new PlanBuilder(rows.reader().apply(inputs), names, subqueries);
            builder.filter(condition);
            return builder.plan();
        });
    }

    private FromScope relation(Relation relation, FromTable table, TableName name) {
        List<String> qualifiers = qualifiers(table.alias(), name.table(), name.toString());
        if (relation instanceof Relation.WithAliases withAliases) {
            return withAliases(relation(withAliases.stored(), table, name), withAliases.aliases(), qualifiers);
        }
        if (relation instanceof Relation.View view) {
            // As in ClickHouse, FINAL does not reach the tables inside a view.
            return query(views.apply(view.select()).conformedTo(view.columns(), name), qualifiers);
        }
        if (table.isFinal() && !mayCollapse(relation)) {
            throw ErrorCode.ILLEGAL_FINAL.exception(
                    "FINAL is for tables whose engine collapses rows, and that of " + name + " does not");
        }
        if (relation instanceof Relation.Parts parts) {
            boolean isFinal = table.isFinal() || (context.settings().get(SelectSettings.FINAL) && mayCollapse(parts));
            return stored(
                    parts.columns(),
                    qualifiers,
                    fields -> isFinal ? FinalScan.of(parts, fields) : PartScan.of(parts, fields));
        }
        if (relation instanceof Relation.Sharded sharded) {
            boolean isFinal = table.isFinal() || context.settings().get(SelectSettings.FINAL);
            return stored(
                    sharded.columns(),
                    qualifiers,
                    fields -> sharded.movedKeys()
                            .filter(moved -> isFinal)
                            .map(moved -> FinalScan.acrossShards(sharded, moved, fields))
                            .orElseGet(() -> ShardScanStep.of(sharded, table.isFinal(), fields)));
        }
        if (relation instanceof Relation.Streamed streamed) {
            List<String> labels = streamed.fields().stream().map(Field::name).toList();
            return source(streamed.fields(), labels, Set.of(), qualifiers, fields -> StreamStep.of(streamed));
        }
        return rows((Relation.InMemory) relation, qualifiers);
    }

    /** An ALIAS column is computed where the query mentions it, and so only for the rows that pass its filters. */
    private FromScope withAliases(FromScope stored, Map<String, Expression> columns, List<String> qualifiers) {
        List<FromScope.VisibleColumn> entries = new ArrayList<>(stored.entries());
        columns.forEach((name, expression) -> {
            Expression value = new NameResolver(stored, context, List.of(expression), List.of()).resolve(expression);
            entries.removeIf(entry -> entry.name().equals(name));
            entries.add(new FromScope.VisibleColumn(qualifiers, name, value, false, false));
        });
        return new FromScope(entries, stored.fields(), stored.reader());
    }

    /** Returns whether FINAL is allowed. For a Distributed table, each shard checks its own local table. */
    private static boolean mayCollapse(Relation relation) {
        return relation instanceof Relation.Sharded
                || (relation instanceof Relation.Parts parts
                        && parts.mergeRule().collapse() != CollapseRule.NONE);
    }

    private FromScope stored(
            List<ColumnDefinition> columns, List<String> qualifiers, Function<List<Field>, PlanStep> scan) {
        List<Field> fields =
                new ArrayList<>(columns.stream().map(ColumnDefinition::field).toList());
        Set<String> hidden = new HashSet<>();
        columns.stream().filter(ColumnDefinition::materialized).forEach(column -> hidden.add(column.name()));
        for (PartVirtualColumn virtual : PartVirtualColumn.beside(columns)) {
            fields.add(virtual.field());
            hidden.add(virtual.field().name());
        }
        return source(fields, fields.stream().map(Field::name).toList(), hidden, qualifiers, scan);
    }

    private FromScope function(FromFunction function) {
        Call call = function.call();
        if (call.function().equals(FromFunction.VIEW_IF_PERMITTED)) {
            return query(ViewIfPermitted.plan(call, subqueries), qualifiers(function.alias()));
        }
        if (!call.function().equals("numbers")) {
            throw ErrorCode.UNKNOWN_FUNCTION.exception(
                    "Unknown table function " + call.function()
                            + "; only numbers and viewIfPermitted are supported. To load a file or a URL, send it as the data of an INSERT");
        }
        List<Long> bounds = call.arguments().stream().map(this::bound).toList();
        if (bounds.isEmpty() || bounds.size() > 2) {
            throw ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH.exception("Write numbers(count) or numbers(first, count)");
        }
        return numbers(bounds.size() == 2 ? bounds.get(0) : 0, bounds.get(bounds.size() - 1), function.alias());
    }

    private FromScope numbers(long first, long count, String alias) {
        return source(
                List.of(NumbersStep.NUMBER),
                List.of(NumbersStep.NUMBER.name()),
                Set.of(),
                qualifiers(alias),
                fields -> new NumbersStep(fields, first, count));
    }

    private long bound(Expression argument) {
        CompiledExpression constant = CompiledExpression.compile(
                        resolver(of(null)).resolve(argument), List.of())
                .castExactly(SimpleType.UINT64);
        return ((LongColumn) ExpressionTrees.value(constant, context.now())).get(0);
    }

    private FromScope rows(Relation.InMemory rows, List<String> qualifiers) {
        Block block = rows.block();
        List<String> labels = block.fields().stream().map(Field::name).toList();
        return source(block.fields(), labels, rows.hidden(), qualifiers, fields -> new ValuesStep(block));
    }

    private FromScope query(QueryPlan query, List<String> qualifiers) {
        return source(query.plan().fields(), query.names(), Set.of(), qualifiers, fields -> query.plan());
    }

    /**
     * @param labels the fields' names for the user
     * @param scan plans the reading of at least these fields
     */
    private FromScope source(
            List<Field> fields,
            List<String> labels,
            Set<String> hidden,
            List<String> qualifiers,
            Function<List<Field>, PlanStep> scan) {
        List<FromScope.VisibleColumn> entries = new ArrayList<>();
        List<Field> renamed = new ArrayList<>();
        for (int i = 0; i < fields.size(); i++) {
            String name = names.unique(labels.get(i));
            renamed.add(new Field(name, fields.get(i).type()));
            boolean shown = !hidden.contains(labels.get(i));
            entries.add(new FromScope.VisibleColumn(qualifiers, labels.get(i), Identifier.of(name), shown, shown));
        }
        entries.addAll(NestedColumns.among(entries, renamed));
        return new FromScope(entries, renamed, used -> {
            List<Field> read = new ArrayList<>();
            List<NamedExpression> outputs = new ArrayList<>();
            for (int i = 0; i < fields.size(); i++) {
                if (used.contains(renamed.get(i).name())) {
                    read.add(fields.get(i));
                    outputs.add(new NamedExpression(
                            renamed.get(i).name(), Identifier.of(fields.get(i).name())));
                }
            }
            return ProjectStep.of(scan.apply(read), outputs);
        });
    }

    private static List<String> qualifiers(String... names) {
        return Stream.of(names).filter(name -> !name.isEmpty()).toList();
    }
}

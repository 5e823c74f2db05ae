package io.shardgate.query.mutation;

import io.shardgate.block.BlockSource;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.function.scalar.tuple.Subcolumns;
import io.shardgate.mutation.BoundMutation;
import io.shardgate.mutation.MutationProgram;
import io.shardgate.query.aggregate.AggregateCall;
import io.shardgate.query.context.QueryContext;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.planner.ContextFunctions;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.MutationCommand;
import io.shardgate.sql.ast.PartitionSelector;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Turns a statement's commands into a {@link BoundMutation}. It resolves their names and partitions, and evaluates
 * {@code now()} and their subqueries, so that every shard does the same.
 */
public final class MutationBinder {
    private final LocalTable table;
    private final ContextFunctions contextFunctions;
    private final SubqueryConstants constants;

    private MutationBinder(LocalTable table, QueryContext context, Function<Select, BlockSource> queries) {
        this.table = table;
        contextFunctions = new ContextFunctions(context);
        constants = new SubqueryConstants(
                queries, name -> column(Identifier.of(name)).isPresent());
    }

    /** Binds the commands, and throws if the table does not allow them. */
    public static BoundMutation bind(
            LocalTable table,
            List<MutationCommand> commands,
            String database,
            String user,
            Instant now,
            Function<Select, BlockSource> queries) {
        QueryContext context = new QueryContext(database, StatementSettings.DEFAULTS, now, name -> {
            throw new IllegalStateException("A function of the context reads no table");
        });
        MutationBinder binder = new MutationBinder(table, context.withUser(user), queries);
        List<MutationCommand> bound = commands.stream()
                .filter(command -> !binder.changesNothing(command))
                .map(binder::bind)
                .toList();
        BoundMutation mutation = new BoundMutation(bound, table.columns().fields(), binder.constants.block(), now);
        MutationProgram.check(mutation, table);
        return mutation;
    }

    /** Returns the subqueries that the commands run. */
    public static List<Select> subqueriesIn(List<MutationCommand> commands) {
        List<Expression> expressions = new ArrayList<>();
        for (MutationCommand command : commands) {
            if (command instanceof MutationCommand.Delete delete) {
                expressions.add(delete.where());
            } else if (command instanceof MutationCommand.Update update) {
                expressions.add(update.where());
                update.assignments().forEach(assignment -> expressions.add(assignment.value()));
            }
        }
        return ExpressionTrees.nodes(expressions)
                .filter(Expression.Subquery.class::isInstance)
                .map(node -> ((Expression.Subquery) node).select())
                .toList();
    }

    public static ShardgateException tooLarge() {
        return ErrorCode.LIMIT_EXCEEDED.exception("A mutation, with the results of its subqueries, must fit in 900 kB."
                + " Run it for fewer values at a time, for example with ORDER BY and LIMIT in the subquery");
    }

    /** As in ClickHouse, it is no error to clear or materialize a column that is not stored. */
    private boolean changesNothing(MutationCommand command) {
        TableColumns columns = table.columns();
        if (command instanceof MutationCommand.MaterializeTtl
                && !table.definition().hasTtl()) {
            throw ErrorCode.INCORRECT_QUERY.exception("Table " + table.name() + " has no TTL to materialize");
        }
        if (command instanceof MutationCommand.MaterializeColumn materialize) {
            return columns.aliases().containsKey(materialize.column());
        }
        if (!(command instanceof MutationCommand.ClearColumn clear)
                || columns.fields().stream().anyMatch(clear::names)) {
            return false;
        }
        if (clear.ifExists() || columns.aliases().containsKey(clear.column()) || columns.isEphemeral(clear.column())) {
            return true;
        }
        throw ErrorCode.NOT_FOUND_COLUMN_IN_BLOCK.exception(
                "Table " + table.name() + " has no column " + clear.column() + " to clear");
    }

    private MutationCommand bind(MutationCommand command) {
        PartitionSelector partition = command.partition() instanceof PartitionSelector.ByValue byValue
                ? new PartitionSelector.ById(table.partitionKey().idOf(byValue.value()))
                : command.partition();
        if (command instanceof MutationCommand.Delete delete) {
            return new MutationCommand.Delete(partition, whole(delete.where()));
        }
        if (command instanceof MutationCommand.Update update) {
            return new MutationCommand.Update(
                    update.assignments().stream()
                            .map(each -> new MutationCommand.Assignment(each.column(), whole(each.value())))
                            .toList(),
                    partition,
                    whole(update.where()));
        }
        if (command instanceof MutationCommand.ClearColumn clear) {
            return new MutationCommand.ClearColumn(clear.column(), false, partition);
        }
        return command instanceof MutationCommand.MaterializeColumn materialize
                ? new MutationCommand.MaterializeColumn(materialize.column(), partition)
                : new MutationCommand.MaterializeTtl(partition);
    }

    /** The shards parse the bound expression again, so it must stay within the parser's limits. */
    private Expression whole(Expression expression) {
        Expression bound = SqlParser.withinLimits(bind(expression));
        AggregateCall.refuseIn(List.of(bound), "a mutation");
        return bound;
    }

    private Expression bind(Expression expression) {
        if (expression instanceof Identifier name) {
            return column(name)
                    .or(() -> contextFunctions.bare(name.name()))
                    .or(() -> Subcolumns.resolve(name, this::column))
                    .orElse(name);
        }
        if (expression instanceof Expression.Subquery subquery) {
            return constants.scalar(subquery.select());
        }
        if (expression instanceof Expression.Aliased aliased) {
            return bind(aliased.value());
        }
        if (ExpressionTrees.isArrayJoin(expression)) {
            throw ErrorCode.UNEXPECTED_EXPRESSION.exception("A mutation cannot use arrayJoin. Use arrayExists or has");
        }
        if (expression instanceof Call call
                && Set.of("in", "notIn").contains(call.function())
                && call.arguments().size() == 2
                && call.arguments().get(1) instanceof Expression.Subquery set) {
            return constants.membership(call.function(), bind(call.arguments().get(0)), set.select());
        }
        Expression bound = ExpressionTrees.mapChildren(expression, this::bind);
        return bound instanceof Call call
                ? contextFunctions.bind(
                        new Call(CompiledExpression.canonicalFunctionName(call.function()), call.arguments()))
                : bound;
    }

    /** Finds a stored or ALIAS column. Its name may start with the table's. */
    private Optional<Expression> column(Identifier identifier) {
        TableName owner = table.name();
        return Stream.of("", owner.table() + ".", owner.database() + "." + owner.table() + ".")
                .filter(identifier.name()::startsWith)
                .map(qualifier -> identifier.name().substring(qualifier.length()))
                .flatMap(name -> table.columns().positionOf(name) >= 0
                        ? Stream.<Expression>of(Identifier.of(name))
                        : Stream.ofNullable(table.columns().aliases().get(name)))
                .findFirst();
    }
}

package io.shardgate.sql.parser;

import io.shardgate.sql.ast.MutationCommand;
import io.shardgate.sql.ast.PartitionSelector;
import io.shardgate.sql.grammar.ClickHouseParser.ExpressionContext;
import io.shardgate.sql.grammar.ClickHouseParser.InPartitionContext;
import io.shardgate.sql.grammar.ClickHouseParser.MutationContext;
import io.shardgate.sql.grammar.ClickHouseParser.UpdatesContext;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Builds the commands that rewrite stored rows. */
final class MutationBuilder {
    private final ExpressionBuilder expressions;
    private final TerminalReader terminals;

    MutationBuilder(ExpressionBuilder expressions) {
        this.expressions = expressions;
        terminals = expressions.terminals();
    }

    MutationCommand command(MutationContext mutation) {
        if (mutation.DELETE() != null) {
            return delete(mutation.inPartition(), mutation.expression());
        }
        if (mutation.UPDATE() != null) {
            return update(mutation.updates());
        }
        PartitionSelector partition = partition(mutation.inPartition());
        if (mutation.TTL() != null) {
            return new MutationCommand.MaterializeTtl(partition);
        }
        String column = terminals.columnName(mutation.columnName());
        return mutation.CLEAR() != null
                ? new MutationCommand.ClearColumn(column, mutation.ifExists() != null, partition)
                : new MutationCommand.MaterializeColumn(column, partition);
    }

    MutationCommand delete(@Nullable InPartitionContext partition, ExpressionContext where) {
        return new MutationCommand.Delete(partition(partition), expressions.checked(where));
    }

    MutationCommand update(UpdatesContext updates) {
        List<String> columns = terminals.columnNames(updates.columnName());
        List<MutationCommand.Assignment> assignments = IntStream.range(0, columns.size())
                .mapToObj(
                        i -> new MutationCommand.Assignment(columns.get(i), expressions.checked(updates.values.get(i))))
                .toList();
        return new MutationCommand.Update(
                assignments, partition(updates.inPartition()), expressions.checked(updates.where));
    }

    private PartitionSelector partition(@Nullable InPartitionContext clause) {
        return new PartitionCommandBuilder(expressions).selector(clause == null ? null : clause.partition());
    }
}

package io.shardgate.sql.parser;

import io.shardgate.sql.ast.PartitionCommand;
import io.shardgate.sql.ast.PartitionSelector;
import io.shardgate.sql.grammar.ClickHouseLexer;
import io.shardgate.sql.grammar.ClickHouseParser.PartitionCommandContext;
import io.shardgate.sql.grammar.ClickHouseParser.PartitionContext;
import org.jspecify.annotations.Nullable;

/** Builds the commands on partitions, and the clauses that select a partition. */
final class PartitionCommandBuilder {
    private final ExpressionBuilder expressions;
    private final TerminalReader terminals;

    PartitionCommandBuilder(ExpressionBuilder expressions) {
        this.expressions = expressions;
        terminals = expressions.terminals();
    }

    PartitionCommand command(PartitionCommandContext command) {
        PartitionSelector partition = selector(command.partition());
        return switch (command.getStart().getType()) {
            case ClickHouseLexer.DROP ->
                command.DETACHED() == null
                        ? new PartitionCommand.Drop(partition)
                        : new PartitionCommand.DropDetached(partition);
            case ClickHouseLexer.DETACH -> new PartitionCommand.Detach(partition);
            case ClickHouseLexer.ATTACH ->
                command.table() == null
                        ? new PartitionCommand.Attach(partition)
                        : new PartitionCommand.AttachFrom(partition, terminals.table(command.table()));
            case ClickHouseLexer.REPLACE -> new PartitionCommand.Replace(partition, terminals.table(command.table()));
            default -> new PartitionCommand.Move(partition, terminals.table(command.table()));
        };
    }

    PartitionSelector selector(@Nullable PartitionContext partition) {
        if (partition == null || partition.ALL() != null) {
            return PartitionSelector.ALL;
        }
        return partition.ID() != null
                ? new PartitionSelector.ById(terminals.text(partition.value()))
                : new PartitionSelector.ByValue(expressions.checked(partition.expression()));
    }
}

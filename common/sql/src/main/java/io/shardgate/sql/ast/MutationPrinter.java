package io.shardgate.sql.ast;

/** Prints a mutation's command as it stands in an ALTER TABLE. */
final class MutationPrinter {
    private MutationPrinter() {}

    static String print(MutationCommand command) {
        String partition = inPartition(command.partition());
        if (command instanceof MutationCommand.Delete delete) {
            return "DELETE" + partition + " WHERE " + SqlPrinter.unaliased(delete.where());
        }
        if (command instanceof MutationCommand.Update update) {
            return "UPDATE " + SqlPrinter.list(update.assignments(), MutationPrinter::assignment) + partition
                    + " WHERE " + SqlPrinter.unaliased(update.where());
        }
        if (command instanceof MutationCommand.ClearColumn clear) {
            return "CLEAR COLUMN " + (clear.ifExists() ? "IF EXISTS " : "") + SqlPrinter.quoteIdentifier(clear.column())
                    + partition;
        }
        if (command instanceof MutationCommand.MaterializeColumn materialize) {
            return "MATERIALIZE COLUMN " + SqlPrinter.quoteIdentifier(materialize.column()) + partition;
        }
        return "MATERIALIZE TTL" + partition;
    }

    private static String assignment(MutationCommand.Assignment assignment) {
        return SqlPrinter.quoteIdentifier(assignment.column()) + " = " + SqlPrinter.unaliased(assignment.value());
    }

    private static String inPartition(PartitionSelector partition) {
        if (partition instanceof PartitionSelector.ById byId) {
            return " IN PARTITION ID " + SqlPrinter.quoteString(byId.id());
        }
        return partition instanceof PartitionSelector.ByValue byValue
                ? " IN PARTITION " + SqlPrinter.unaliased(byValue.value())
                : "";
    }
}

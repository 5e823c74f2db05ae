package io.shardgate.schema;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.StorageDefinition;
import java.util.List;
import java.util.Map;

/**
 * The engine of a local table, parsed from its ENGINE clause.
 *
 * @param columns the engine's arguments: a Replacing table's version column, or the columns that a Summing table sums
 */
public record TableEngine(Family family, boolean replicated, List<String> columns) {
    private static final String REPLICATED = "Replicated";
    private static final Map<String, Family> MERGE_TREES = Map.of(
            "MergeTree", Family.PLAIN, "ReplacingMergeTree", Family.REPLACING, "SummingMergeTree", Family.SUMMING);

    /** What the engine does with rows that have the same sorting key. */
    public enum Family {
        PLAIN,
        REPLACING,
        SUMMING,
        /** The Null engine passes rows to the table's views and stores none. */
        NULL
    }

    static TableEngine of(StorageDefinition storage) {
        boolean replicated = storage.engine().startsWith(REPLICATED);
        String name = storage.engine().substring(replicated ? REPLICATED.length() : 0);
        Family family = storage.engine().equals("Null") ? Family.NULL : MERGE_TREES.get(name);
        if (family == null) {
            ErrorCode code = name.endsWith("MergeTree") ? ErrorCode.NOT_IMPLEMENTED : ErrorCode.UNKNOWN_STORAGE;
            throw code.exception("The engine " + storage.engine() + " is not supported. Use MergeTree,"
                    + " ReplacingMergeTree or SummingMergeTree (each also Replicated…), Null or Distributed");
        }
        // The ZooKeeper path and the replica's name are accepted and ignored, because the cluster chooses both.
        List<Expression> arguments = storage.arguments().stream()
                .dropWhile(argument -> replicated && argument instanceof Expression.StringLiteral)
                .toList();
        int maxArguments = family == Family.REPLACING || family == Family.SUMMING ? 1 : 0;
        if (arguments.size() > maxArguments) {
            throw unexpected(arguments.get(maxArguments), storage);
        }
        List<Expression> columns = family == Family.SUMMING && !arguments.isEmpty()
                ? SyntaxTraversal.elementsOf(arguments.get(0))
                : arguments;
        return new TableEngine(
                family,
                replicated,
                columns.stream().map(column -> nameIn(column, storage)).toList());
    }

    private static String nameIn(Expression argument, StorageDefinition storage) {
        if (argument instanceof Expression.Identifier column) {
            return column.name();
        }
        throw unexpected(argument, storage);
    }

    private static ShardgateException unexpected(Expression argument, StorageDefinition storage) {
        return ErrorCode.BAD_ARGUMENTS.exception(
                storage.engine() + " does not take the argument " + SqlPrinter.print(argument));
    }
}

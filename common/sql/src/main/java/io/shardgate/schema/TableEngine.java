package io.shardgate.schema;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.StorageDefinition;
import java.util.List;
import java.util.Map;

/**
 * A local table's engine.
 *
 * @param columns a Replacing table's version, or the columns that a Summing table sums, if they are named
 */
public record TableEngine(Family family, boolean replicated, List<String> columns) {
    private static final String REPLICATED = "Replicated";
    private static final Map<String, Family> MERGE_TREES = Map.of(
            "MergeTree", Family.PLAIN, "ReplacingMergeTree", Family.REPLACING, "SummingMergeTree", Family.SUMMING);

    /** What becomes of rows. */
    public enum Family {
        PLAIN,
        REPLACING,
        SUMMING,
        /** They reach the views and are not stored. */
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
        // The ZooKeeper path and the replica's name are accepted and unused: the cluster knows both.
        List<Expression> arguments = storage.arguments().stream()
                .dropWhile(argument -> replicated && argument instanceof Expression.StringLiteral)
                .toList();
        int most = family == Family.REPLACING || family == Family.SUMMING ? 1 : 0;
        if (arguments.size() > most) {
            throw unexpected(arguments.get(most), storage);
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

package io.shardgate.schema.engine;

import static java.util.Objects.requireNonNullElse;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.SyntaxTraversal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The engine of a local table, parsed from its ENGINE clause.
 *
 * @param columns the columns that the engine's arguments name, such as a version or a sign
 */
public record TableEngine(Family family, boolean replicated, List<String> columns) {
    private static final String REPLICATED = "Replicated";
    private static final String MERGE_TREE = "MergeTree";
    private static final Map<String, Family> FAMILIES = Map.ofEntries(
            Map.entry(MERGE_TREE, Family.PLAIN),
            Map.entry("ReplacingMergeTree", Family.REPLACING),
            Map.entry("SummingMergeTree", Family.SUMMING),
            Map.entry("AggregatingMergeTree", Family.AGGREGATING),
            Map.entry("CollapsingMergeTree", Family.COLLAPSING),
            Map.entry("VersionedCollapsingMergeTree", Family.VERSIONED_COLLAPSING),
            Map.entry("Memory", Family.UNSORTED),
            Map.entry("Log", Family.UNSORTED),
            Map.entry("TinyLog", Family.UNSORTED),
            Map.entry("StripeLog", Family.UNSORTED),
            Map.entry("Null", Family.NULL));

    /** What the engine does with rows that have the same sorting key. */
    public enum Family {
        PLAIN(0, 0, "no arguments"),
        REPLACING(0, 2, "at most a version column and an is_deleted column"),
        SUMMING(0, 1, "at most one argument: a column to sum, or a tuple of them"),
        AGGREGATING(0, 0, "no arguments"),
        COLLAPSING(1, 1, "a sign column"),
        VERSIONED_COLLAPSING(2, 2, "a sign column and a version column"),
        /** Memory and the Log engines are stored like a MergeTree without keys. */
        UNSORTED(0, 0, "no arguments"),
        /** The Null engine passes rows to the table's views and stores none. */
        NULL(0, 0, "no arguments");

        private final int minArguments;
        private final int maxArguments;
        private final String arguments;

        Family(int minArguments, int maxArguments, String arguments) {
            this.minArguments = minArguments;
            this.maxArguments = maxArguments;
            this.arguments = arguments;
        }
    }

    /** The engines of local tables, with the Replicated form of each that has one. */
    public static List<String> names() {
        return FAMILIES.keySet().stream()
                .flatMap(name -> name.endsWith(MERGE_TREE) ? Stream.of(name, REPLICATED + name) : Stream.of(name))
                .sorted()
                .toList();
    }

    public static TableEngine of(StorageDefinition storage) {
        boolean replicated =
                storage.engine().startsWith(REPLICATED) && storage.engine().endsWith(MERGE_TREE);
        Family family = FAMILIES.get(storage.engine().substring(replicated ? REPLICATED.length() : 0));
        if (family == null) {
            throw UnsupportedEngines.refusal(storage);
        }
        // The ZooKeeper path and the replica's name are accepted and ignored, because the cluster chooses both.
        List<Expression> arguments = storage.arguments().stream()
                .dropWhile(argument -> replicated && argument instanceof Expression.StringLiteral)
                .toList();
        if (arguments.size() > family.maxArguments) {
            throw unexpected(arguments.get(family.maxArguments), family, storage);
        }
        if (arguments.size() < family.minArguments) {
            throw ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH.exception(storage.engine() + " takes " + family.arguments);
        }
        List<Expression> columns = family == Family.SUMMING && !arguments.isEmpty()
                ? SyntaxTraversal.elementsOf(arguments.get(0))
                : arguments;
        TableEngine engine = new TableEngine(
                family,
                replicated,
                columns.stream().map(column -> nameIn(column, family, storage)).toList());
        engine.checkClauses(storage);
        return engine;
    }

    /** The expressions by which rows are sorted. VersionedCollapsingMergeTree adds its version to the ORDER BY. */
    public List<Expression> sortKey(StorageDefinition storage) {
        List<Expression> key = new ArrayList<>(requireNonNullElse(storage.orderBy(), List.of()));
        if (family == Family.VERSIONED_COLLAPSING && !key.contains(Identifier.of(columns.get(1)))) {
            key.add(Identifier.of(columns.get(1)));
        }
        return key;
    }

    /**
     * Whether format 1 made an insert's block ID from its rows after they had collapsed, and so took two different
     * inserts with the same result for duplicates.
     */
    public boolean hasCollapsedIdsInFormat1() {
        return family == Family.REPLACING || family == Family.SUMMING;
    }

    private void checkClauses(StorageDefinition storage) {
        boolean hasKeys = storage.orderBy() != null || !storage.partitionBy().isEmpty();
        if (family == Family.NULL) {
            if (hasKeys || !storage.settings().isEmpty()) {
                throw ErrorCode.BAD_ARGUMENTS.exception(
                        "A Null table stores nothing, so it takes no keys and no settings");
            }
        } else if (family == Family.UNSORTED) {
            if (hasKeys) {
                throw ErrorCode.BAD_ARGUMENTS.exception("A " + storage.engine()
                        + " table takes no ORDER BY and no PARTITION BY. Use MergeTree for those");
            }
        } else if (storage.orderBy() == null) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    storage.engine() + " needs ORDER BY. For unsorted rows, write ORDER BY tuple()");
        }
        if (family != Family.SUMMING && Set.copyOf(columns).size() < columns.size()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The arguments of " + storage.engine()
                    + " must be different columns, and both are " + columns.get(0));
        }
    }

    private static String nameIn(Expression argument, Family family, StorageDefinition storage) {
        if (argument instanceof Identifier column) {
            return column.name();
        }
        throw unexpected(argument, family, storage);
    }

    private static ShardgateException unexpected(Expression argument, Family family, StorageDefinition storage) {
        return ErrorCode.BAD_ARGUMENTS.exception(storage.engine() + " does not take the argument "
                + SqlPrinter.print(argument) + ". It takes " + family.arguments);
    }
}

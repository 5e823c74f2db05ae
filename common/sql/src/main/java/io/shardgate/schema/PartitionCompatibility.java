package io.shardgate.schema;

import static java.util.stream.Collectors.joining;

import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.type.Field;
import java.util.List;

/**
 * Checks that one table's parts can be another's. As in ClickHouse, the two need the same stored columns in any order, and
 * the same keys. Their engines, defaults, constraints and TTLs may differ.
 */
public final class PartitionCompatibility {
    private PartitionCompatibility() {}

    public static void check(LocalTable source, LocalTable target) {
        checkHasColumnsOf(source, target);
        checkHasColumnsOf(target, source);
        StorageDefinition from = source.definition().storage();
        StorageDefinition to = target.definition().storage();
        checkKey(
                "sorting key",
                source,
                source.engine().sortKey(from),
                target,
                target.engine().sortKey(to));
        if (!from.descending().equals(to.descending())) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Tables " + source.name() + " and " + target.name()
                    + " have DESC in different places of their sorting keys");
        }
        checkKey("partition key", source, from.partitionBy(), target, to.partitionBy());
    }

    private static void checkHasColumnsOf(LocalTable one, LocalTable other) {
        for (Field field : one.columns().fields()) {
            int position = other.columns().positionOf(field.name());
            Field match = position < 0 ? null : other.columns().fields().get(position);
            if (match == null || !match.type().equals(field.type())) {
                throw ErrorCode.INCOMPATIBLE_COLUMNS
                        .exception("The tables have different columns: " + field.name() + " is " + field.type() + " in "
                                + one.name() + ", and " + (match == null ? "missing" : match.type()) + " in "
                                + other.name())
                        .withDetail("column", field.name());
            }
        }
    }

    private static void checkKey(
            String kind, LocalTable source, List<Expression> from, LocalTable target, List<Expression> to) {
        if (!print(from).equals(print(to))) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The tables have different " + kind + "s: " + print(from) + " in "
                    + source.name() + ", and " + print(to) + " in " + target.name());
        }
    }

    private static String print(List<Expression> key) {
        return key.stream().map(SqlPrinter::print).collect(joining(", ", "(", ")"));
    }
}

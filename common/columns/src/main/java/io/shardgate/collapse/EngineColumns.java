package io.shardgate.collapse;

import io.shardgate.block.Block;
import io.shardgate.collapse.CollapseRoles.Role;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.List;
import java.util.stream.IntStream;

/** Checks and reads the columns that an engine's arguments name: a version, a sign and a flag for deleted rows. */
final class EngineColumns {
    private EngineColumns() {}

    static void checkVersion(Field version) {
        if (!CollapseRoles.allows(version.type(), Role.VERSION)) {
            throw wrongType("version", version, "an integer, a date or a time");
        }
    }

    static void checkType(String role, Field column, DataType... allowed) {
        if (!List.of(allowed).contains(column.type())) {
            throw wrongType(role, column, allowed[0].toString());
        }
    }

    /** The rows in which an integer column has the given value. */
    static Block rowsWith(Block block, String column, long value) {
        LongColumn values = (LongColumn) block.column(column);
        int[] kept = IntStream.range(0, block.rows())
                .filter(row -> values.get(row) == value)
                .toArray();
        return kept.length == block.rows() ? block : block.gather(kept, 0, kept.length);
    }

    private static ShardgateException wrongType(String role, Field column, String expected) {
        return ErrorCode.BAD_TYPE_OF_FIELD.exception("The " + role + " column " + column.name() + " has type "
                + column.type() + ", and must be " + expected);
    }
}

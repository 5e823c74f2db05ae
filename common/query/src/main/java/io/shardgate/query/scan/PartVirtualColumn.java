package io.shardgate.query.scan;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.query.context.Relation.PartFile;
import io.shardgate.query.duckdb.DuckDbTypes;
import io.shardgate.query.prune.PartFilter;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.List;
import java.util.stream.Stream;

/** A column that no part stores, and that has one value in all rows of a part. A table's own column of its name hides it. */
public enum PartVirtualColumn {
    SHARD_NUM(new Field("_shard_num", SimpleType.UINT32)),
    PARTITION_ID(PartFilter.PARTITION_ID),
    /** The epoch of the shard weights in which a row was stored. */
    WEIGHTS_EPOCH(new Field("_weights_epoch", SimpleType.INT32));

    @SuppressWarnings("ImmutableEnumChecker") // A field's type is immutable.
    private final Field field;

    PartVirtualColumn(Field field) {
        this.field = field;
    }

    public Field field() {
        return field;
    }

    /** Returns those that a table with these columns has. */
    public static List<PartVirtualColumn> beside(List<ColumnDefinition> columns) {
        return Stream.of(values())
                .filter(virtual -> columns.stream().map(ColumnDefinition::name).noneMatch(virtual.field.name()::equals))
                .toList();
    }

    /** Returns the value as a column of one row. */
    Column valueIn(PartFile file, int shard) {
        if (this == PARTITION_ID) {
            BytesColumn id = new BytesColumn(0);
            id.append(file.partitionId());
            return id;
        }
        return new LongColumn(new long[] {this == SHARD_NUM ? shard : file.epoch()});
    }

    String sqlIn(PartFile file, int shard) {
        return switch (this) {
            case SHARD_NUM -> shard + "::UINTEGER";
            case PARTITION_ID -> DuckDbTypes.literal(valueIn(file, shard), field.type());
            case WEIGHTS_EPOCH -> "(" + file.epoch() + ")::INTEGER";
        };
    }
}

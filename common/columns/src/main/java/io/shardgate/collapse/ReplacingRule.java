package io.shardgate.collapse;

import io.shardgate.block.Block;
import io.shardgate.sort.SortKeys;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rule of ReplacingMergeTree. It keeps one row for each key: the one with the highest version, and among equal
 * versions the newest.
 */
public final class ReplacingRule extends CombiningRule {
    private final List<Field> version;
    private final @Nullable String isDeleted;

    /** @param isDeleted the column that is 1 in a row that deletes its key */
    public ReplacingRule(@Nullable Field version, @Nullable Field isDeleted) {
        this.version = Stream.ofNullable(version).toList();
        this.isDeleted = isDeleted == null ? null : isDeleted.name();
        this.version.forEach(EngineColumns::checkVersion);
        if (isDeleted != null) {
            EngineColumns.checkType("is_deleted", isDeleted, SimpleType.UINT8, SimpleType.BOOL);
        }
    }

    @Override
    Block combine(Block sorted, SortKeys keys) {
        SortKeys versions = new SortKeys(
                version.stream().map(field -> sorted.column(field.name())).toList(),
                version.stream().map(Field::type).toList());
        int[] kept = new int[sorted.rows()];
        int count = 0;
        for (int row = 0; row < sorted.rows(); row++) {
            if (count == 0 || keys.compare(row, keys, kept[count - 1]) != 0) {
                kept[count++] = row;
            } else if (versions.compare(row, versions, kept[count - 1]) >= 0) {
                kept[count - 1] = row;
            }
        }
        return count == sorted.rows() ? sorted : sorted.gather(kept, 0, count);
    }

    @Override
    public Block withoutDeleteMarkers(Block collapsed) {
        return isDeleted == null ? collapsed : EngineColumns.rowsWith(collapsed, isDeleted, 0);
    }

    @Override
    public boolean reads(String column) {
        return column.equals(isDeleted) || version.stream().map(Field::name).anyMatch(column::equals);
    }

    @Override
    public boolean lastRowWins() {
        return true;
    }
}

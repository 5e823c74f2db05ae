package io.shardgate.collapse;

import io.shardgate.block.Block;
import io.shardgate.collapse.CollapseRoles.Role;
import io.shardgate.error.ErrorCode;
import io.shardgate.sort.SortKeys;
import io.shardgate.type.Field;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The rule of ReplacingMergeTree. It keeps one row for each key: the one with the highest version, and among equal
 * versions the newest.
 */
public final class ReplacingRule implements CollapseRule {
    private final List<Field> version;

    public ReplacingRule(List<Field> fields, Optional<String> versionColumn) {
        version = fields.stream()
                .filter(field -> versionColumn.equals(Optional.of(field.name())))
                .toList();
        for (Field field : version) {
            if (!CollapseRoles.allows(field.type(), Role.VERSION)) {
                throw ErrorCode.BAD_ARGUMENTS.exception("The version column " + field.name() + " has type "
                        + field.type() + ", and must be an integer, a date or a time");
            }
        }
    }

    @Override
    public Block combine(Block sorted, Supplier<SortKeys> sortKeys) {
        SortKeys keys = sortKeys.get();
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
}

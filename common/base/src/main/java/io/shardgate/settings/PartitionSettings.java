package io.shardgate.settings;

import java.util.List;

/** The settings of the statements on whole partitions. */
public final class PartitionSettings {
    public static final Setting<Boolean> ALLOW_DROP_DETACHED =
            Setting.flag("allow_drop_detached", false, "Allow DROP DETACHED PARTITION.");
    public static final Setting<Boolean> ALLOW_REPLACE_FROM_EMPTY = Setting.flag(
            "allow_replace_partition_from_empty_source",
            false,
            "Allow REPLACE PARTITION from a table that has no rows in the partition.");

    static final List<Setting<?>> ALL = List.of(ALLOW_DROP_DETACHED, ALLOW_REPLACE_FROM_EMPTY);

    private PartitionSettings() {}
}

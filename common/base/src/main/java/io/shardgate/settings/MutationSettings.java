package io.shardgate.settings;

import java.util.List;

/** The settings of the statements that delete or update stored rows. */
public final class MutationSettings {
    public static final Setting<Long> SYNC = Setting.count(
            "mutations_sync", 2, "With 0, an ALTER returns once its mutation has begun, and not once it is done.");
    public static final Setting<Long> DELETES_SYNC =
            Setting.count("lightweight_deletes_sync", 2, "As mutations_sync, for DELETE FROM.");
    public static final Setting<String> ID = new Setting<>(
            "mutation_id",
            "",
            MutationSettings::parseId,
            "The ID of a mutation. A shard that already has it does not run it again.");

    public static final Setting<Boolean> MATERIALIZE_TTL = Setting.flag(
            "materialize_ttl_after_modify", true, "Apply a changed TTL to the stored rows before the ALTER returns.");

    public static final Setting<Boolean> ACROSS_EPOCHS = Setting.flag(
            "allow_mutations_across_epochs",
            false,
            "After a change of the shard weights, let a mutation judge the stored rows of a key one by one.");

    static final List<Setting<?>> ALL = List.of(MATERIALIZE_TTL, SYNC, DELETES_SYNC, ID, ACROSS_EPOCHS);

    private MutationSettings() {}

    private static String parseId(String text) {
        if (!text.matches("[\\w.:-]{0,100}")) {
            throw new IllegalArgumentException("at most 100 letters, digits and any of _.:-");
        }
        return text;
    }
}

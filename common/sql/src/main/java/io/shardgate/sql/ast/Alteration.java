package io.shardgate.sql.ast;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One change that an ALTER TABLE makes to a table's definition or, as {@link Mutate}, to its rows. */
public sealed interface Alteration {
    /** The new column follows the column {@code after}, unless that is empty. */
    record AddColumn(ColumnDefinition column, boolean ifNotExists, boolean first, String after) implements Alteration {}

    record DropColumn(String column, boolean ifExists) implements Alteration {}

    record RenameColumn(String column, boolean ifExists, String newName) implements Alteration {}

    /**
     * {@code MODIFY COLUMN} or {@code ALTER COLUMN}. What the statement leaves out is {@link ColumnDefinition#UNTYPED},
     * null or empty in {@code column}, and stays as it is.
     */
    record ModifyColumn(ColumnDefinition column, boolean ifExists, boolean first, String after) implements Alteration {}

    record RemoveColumnProperty(String column, boolean ifExists, ColumnProperty property) implements Alteration {}

    enum ColumnProperty {
        DEFAULT,
        MATERIALIZED,
        ALIAS,
        COMMENT,
        CODEC,
        TTL,
        SETTINGS
    }

    /** {@code MODIFY COLUMN … MODIFY SETTING} or {@code RESET SETTING}. */
    record ModifyColumnSettings(String column, boolean ifExists, Map<String, String> changed, List<String> reset)
            implements Alteration {}

    record CommentColumn(String column, boolean ifExists, String comment) implements Alteration {}

    /** The new element follows the element {@code after} of its kind, unless that is empty. */
    record AddElement(TableElement element, boolean ifNotExists, boolean first, String after) implements Alteration {}

    record DropElement(TableElement.Kind kind, String name, boolean ifExists) implements Alteration {}

    /** MATERIALIZE or CLEAR of an index or a projection. Neither has data here, so only the name is checked. */
    record RebuildElement(TableElement.Kind kind, String name, boolean ifExists) implements Alteration {}

    /** @param descending the positions in {@code key} that say DESC */
    record ModifyOrderBy(List<Expression> key, Set<Integer> descending) implements Alteration {}

    /** There are no rules for {@code REMOVE TTL}. */
    record ModifyTtl(List<TtlRule> rules) implements Alteration {}

    record ModifyQuery(Select select) implements Alteration {}

    /** The key is null for {@code REMOVE SAMPLE BY}. */
    record ModifySampleBy(@Nullable Expression key) implements Alteration {}

    record ModifySettings(Map<String, String> settings) implements Alteration {}

    record ResetSettings(List<String> names) implements Alteration {}

    record ModifyComment(String comment) implements Alteration {}

    /** @param isDeleteFrom whether the statement is DELETE FROM, which has other settings and error codes than an ALTER */
    record Mutate(MutationCommand command, boolean isDeleteFrom) implements Alteration {
        public Mutate(MutationCommand command) {
            this(command, false);
        }
    }
}

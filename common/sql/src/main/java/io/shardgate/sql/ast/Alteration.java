package io.shardgate.sql.ast;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One change that an ALTER TABLE makes to a table's definition. */
public sealed interface Alteration {
    /** The new column follows the column {@code after}, unless that is empty. */
    record AddColumn(ColumnDefinition column, boolean ifNotExists, boolean first, String after) implements Alteration {}

    record CommentColumn(String column, boolean ifExists, String comment) implements Alteration {}

    /** The new element follows the element {@code after} of its kind, unless that is empty. */
    record AddElement(TableElement element, boolean ifNotExists, boolean first, String after) implements Alteration {}

    record DropElement(TableElement.Kind kind, String name, boolean ifExists) implements Alteration {}

    /** MATERIALIZE or CLEAR of an index or a projection. Neither has data here, so only the name is checked. */
    record RebuildElement(TableElement.Kind kind, String name, boolean ifExists) implements Alteration {}

    /** The key is null for {@code REMOVE SAMPLE BY}. */
    record ModifySampleBy(@Nullable Expression key) implements Alteration {}

    record ModifySettings(Map<String, String> settings) implements Alteration {}

    record ResetSettings(List<String> names) implements Alteration {}

    record ModifyComment(String comment) implements Alteration {}
}

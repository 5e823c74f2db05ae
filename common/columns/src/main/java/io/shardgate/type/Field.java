package io.shardgate.type;

import com.github.benmanes.caffeine.cache.Interner;
import java.util.List;

/**
 * A column's name and type, and its identity if it is a column of a table.
 *
 * @param id the column's ID within its table, which never changes and is never reused. It is {@link #NO_ID} for a field
 *     that belongs to no table, such as one of a query's result.
 * @param originalName the name that the column was created with. Hashes use it in place of the current name, so that
 *     block IDs do not depend on what the column is called now.
 */
public record Field(String name, DataType type, int id, String originalName) {
    public static final int NO_ID = 0;

    private static final Interner<List<Field>> LISTS = Interner.newWeakInterner();

    public Field(String name, DataType type) {
        this(name, type, NO_ID, name);
    }

    /** A field as a part or a piece stores it. Only the table knows the original name that belongs to the ID. */
    public Field(String name, DataType type, int id) {
        this(name, type, id, name);
    }

    public boolean hasId() {
        return id != NO_ID;
    }

    public Field withType(DataType other) {
        return new Field(name, other, id, originalName);
    }

    /** Returns the canonical list with these fields, so that comparing two equal lists takes one comparison of references. */
    public static List<Field> intern(List<Field> fields) {
        return LISTS.intern(List.copyOf(fields));
    }
}

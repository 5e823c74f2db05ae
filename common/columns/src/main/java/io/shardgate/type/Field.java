package io.shardgate.type;

import com.github.benmanes.caffeine.cache.Interner;
import java.util.List;

/** A column's name and type. */
public record Field(String name, DataType type) {
    private static final Interner<List<Field>> LISTS = Interner.newWeakInterner();

    /** The one list with these fields, so that the checks which every piece goes through find it equal at a glance. */
    public static List<Field> intern(List<Field> fields) {
        return LISTS.intern(List.copyOf(fields));
    }
}

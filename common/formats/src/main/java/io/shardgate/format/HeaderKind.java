package io.shardgate.format;

import io.shardgate.type.Field;
import java.util.List;

/** The header lines that a format's name declares: none, {@code WithNames} or {@code WithNamesAndTypes}. */
public enum HeaderKind {
    NONE,
    NAMES,
    NAMES_AND_TYPES;

    /** Returns the header's lines: none, the names, or the names and the types. */
    public List<List<String>> linesFor(List<Field> fields) {
        List<String> names = fields.stream().map(Field::name).toList();
        return switch (this) {
            case NONE -> List.of();
            case NAMES -> List.of(names);
            case NAMES_AND_TYPES ->
                List.of(
                        names,
                        fields.stream().map(field -> field.type().toString()).toList());
        };
    }
}

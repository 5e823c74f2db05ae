package io.shardgate.format.parquet;

import static java.util.stream.Collectors.groupingBy;

import io.shardgate.error.ErrorCode;
import io.shardgate.format.parquet.file.FileColumn;
import io.shardgate.format.parquet.file.FileColumn.Repeated;
import io.shardgate.format.parquet.file.FileColumn.Struct;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Looks up a file's columns by name, as ClickHouse does. Names in a file are exact, so no similar name matches. */
final class ColumnFinder {
    private final boolean ignoresCase;
    private final IdentityHashMap<Struct, Map<String, List<FileColumn>>> indexes = new IdentityHashMap<>();

    ColumnFinder(boolean ignoresCase) {
        this.ignoresCase = ignoresCase;
    }

    @Nullable
    FileColumn field(Struct struct, String name) {
        List<FileColumn> found = indexes.computeIfAbsent(
                        struct, unused -> struct.children().stream().collect(groupingBy(each -> keyOf(each.name()))))
                .getOrDefault(keyOf(name), List.of());
        if (found.size() > 1) {
            throw ErrorCode.DUPLICATE_COLUMN.exception("The Parquet file has several columns named " + name
                    + (ignoresCase ? ", if letter case is ignored" : ""));
        }
        return found.isEmpty() ? null : found.get(0);
    }

    /**
     * Finds the field with this name, or else follows its dots into structs. Going through a list gives a list of the
     * field, which is how the arrays of a {@code Nested} column are read from a list of structs.
     */
    @Nullable
    FileColumn find(FileColumn column, String path) {
        if (column instanceof Repeated list) {
            FileColumn element = find(list.element(), path);
            return element == null ? null : new Repeated(list.name(), list.levels(), element, false);
        }
        if (!(column instanceof Struct struct)) {
            return null;
        }
        FileColumn found = field(struct, path);
        for (int dot = path.indexOf('.'); found == null && dot >= 0; dot = path.indexOf('.', dot + 1)) {
            FileColumn outer = field(struct, path.substring(0, dot));
            found = outer == null ? null : find(outer, path.substring(dot + 1));
        }
        return found;
    }

    private String keyOf(String name) {
        return ignoresCase ? name.toLowerCase(Locale.ROOT) : name;
    }
}

package io.shardgate.text.json;

import io.shardgate.text.NameIndex;
import io.shardgate.type.DataType;
import io.shardgate.type.JsonType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The paths that a JSON type declares, as a tree with a node for each name in them.
 *
 * @param typed the type of this node's own path, if it has one
 * @param names the names of the children
 */
record DeclaredPaths(
        @Nullable TypedPath typed,
        boolean isSkipped,
        boolean hasTypedBelow,
        NameIndex names,
        List<DeclaredPaths> children) {
    /** The node of every path about which nothing is declared. */
    static final DeclaredPaths NONE = new DeclaredPaths(null, false, false, new NameIndex(List.of()), List.of());

    static DeclaredPaths of(JsonType json, Function<DataType, ScalarCodec> codecs) {
        List<String> paths = Stream.concat(json.typedPaths().keySet().stream(), json.skippedPaths().stream())
                .toList();
        return paths.isEmpty() ? NONE : node(json, null, paths, codecs);
    }

    DeclaredPaths child(byte[] name, int from, int to) {
        int index = names.indexOf(name, from, to);
        return index < 0 ? NONE : children.get(index);
    }

    /**
     * @param path the node's own path, or null for the root
     * @param declared the declared paths that are this one or go on from it
     */
    private static DeclaredPaths node(
            JsonType json, @Nullable String path, List<String> declared, Function<DataType, ScalarCodec> codecs) {
        String prefix = path == null ? "" : path + ".";
        Map<String, List<String>> byNextName = new TreeMap<>();
        for (String each : declared) {
            if (!each.equals(path)) {
                int dot = each.indexOf('.', prefix.length());
                String name = each.substring(prefix.length(), dot < 0 ? each.length() : dot);
                byNextName.computeIfAbsent(name, unused -> new ArrayList<>()).add(each);
            }
        }
        List<DeclaredPaths> children = byNextName.entrySet().stream()
                .map(next -> node(json, prefix + next.getKey(), next.getValue(), codecs))
                .toList();
        DataType type = path == null ? null : json.typedPaths().get(path);
        return new DeclaredPaths(
                path == null || type == null ? null : new TypedPath(path, type, codecs),
                path != null && json.skippedPaths().contains(path),
                children.stream().anyMatch(child -> child.typed != null || child.hasTypedBelow),
                new NameIndex(List.copyOf(byNextName.keySet())),
                children);
    }
}

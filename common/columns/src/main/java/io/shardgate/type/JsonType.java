package io.shardgate.type;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import java.util.Map;
import java.util.Set;

/**
 * {@code JSON}. A {@link BytesColumn} holds each value as the text of one object.
 *
 * @param parameters what stands between the type's parentheses, or nothing. It determines the other components
 * @param typedPaths the dotted paths whose values must have a type, and which every stored object has
 * @param skippedPaths the dotted paths that are not stored, with all that is below them
 * @param emptyObject what is stored for <code>{}</code>, which is the default of each typed path
 */
public record JsonType(
        String parameters, Map<String, DataType> typedPaths, Set<String> skippedPaths, String emptyObject)
        implements DataType {
    private static final byte[] NO_PATHS = {'{', '}'};

    public JsonType(String parameters) {
        this(parameters, Map.of(), Set.of(), "{}");
    }

    public JsonType {
        typedPaths = Map.copyOf(typedPaths);
        skippedPaths = Set.copyOf(skippedPaths);
    }

    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitJson(this);
    }

    @Override
    public Column newColumn() {
        return new BytesColumn(0);
    }

    @Override
    public void appendDefault(Column column) {
        if (typedPaths.isEmpty()) {
            ((BytesColumn) column).append(NO_PATHS, 0, NO_PATHS.length);
        } else {
            ((BytesColumn) column).append(emptyObject);
        }
    }

    @Override
    public String toString() {
        return parameters.isEmpty() ? "JSON" : "JSON(" + parameters + ")";
    }
}

package io.shardgate.function.scalar.json;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.DataType;

/** Converts JSON values to one type, as ClickHouse's {@code JSONExtract} does. */
@FunctionalInterface
interface JsonConverter {
    /** Appends the value, or appends nothing and returns false if the type has no such value. */
    boolean append(JsonDocument json, int node, Column into);

    static JsonConverter to(DataType type) {
        return type.accept(new JsonConverterFactory());
    }

    /** Appends the type's default in place of a value that is missing or does not convert. */
    default boolean appendOrDefault(DataType type, JsonDocument json, int node, Column into) {
        boolean converts = node != JsonDocument.MISSING && append(json, node, into);
        if (!converts) {
            type.appendDefault(into);
        }
        return converts;
    }

    static boolean appendText(TextBuffer text, Column into) {
        ((BytesColumn) into).append(text.bytes(), 0, text.end());
        return true;
    }

    static boolean appendLong(long value, Column into) {
        ((LongColumn) into).append(value);
        return true;
    }
}

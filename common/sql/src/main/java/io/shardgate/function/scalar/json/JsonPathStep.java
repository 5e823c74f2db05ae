package io.shardgate.function.scalar.json;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.text.TextBuffer;

/** One step of the path in a call such as {@code JSONExtractInt(json, 'items', 1)}: a key, or a position. */
@FunctionalInterface
interface JsonPathStep {
    /** Returns the child of the node that {@code values[index]} names, or {@link JsonDocument#MISSING}. */
    int follow(JsonDocument json, int node, Column values, int index);

    static int position(JsonDocument json, int node, Column positions, int index) {
        return json.at(node, ((LongColumn) positions).get(index));
    }

    static int key(JsonDocument json, int node, Column keys, int index) {
        BytesColumn key = (BytesColumn) keys;
        return json.member(node, key.bytes(), key.start(index), key.end(index));
    }

    /** Only ASCII letters count as equal in the other case. */
    static int keyInAnyCase(JsonDocument json, int node, Column keys, int index) {
        BytesColumn key = (BytesColumn) keys;
        int value = json.kind(node) == JsonKind.OBJECT ? json.first(node) : JsonDocument.MISSING;
        for (; value != JsonDocument.MISSING; value = json.after(node, value)) {
            TextBuffer name = json.text(json.keyOf(value));
            int same = 0;
            while (same < Math.min(name.end(), key.length(index))
                    && lowerCase(name.bytes()[same]) == lowerCase(key.bytes()[key.start(index) + same])) {
                same++;
            }
            if (same == name.end() && same == key.length(index)) {
                break;
            }
        }
        return value;
    }

    /** In a value of the type JSON each dot of a key is a level, so it is one here too. */
    static int dottedKey(JsonDocument json, int node, Column keys, int index) {
        BytesColumn key = (BytesColumn) keys;
        int current = node;
        int start = key.start(index);
        for (int at = start; at < key.end(index) && current != JsonDocument.MISSING; at++) {
            if (key.bytes()[at] == '.') {
                current = objectAt(json, current, key.bytes(), start, at);
                start = at + 1;
            }
        }
        return current == JsonDocument.MISSING ? current : json.member(current, key.bytes(), start, key.end(index));
    }

    /** As {@link #dottedKey}, for a step that another key follows. */
    static int dottedKeyOfObject(JsonDocument json, int node, Column keys, int index) {
        BytesColumn key = (BytesColumn) keys;
        int current = node;
        int start = key.start(index);
        for (int at = start; at <= key.end(index) && current != JsonDocument.MISSING; at++) {
            if (at == key.end(index) || key.bytes()[at] == '.') {
                current = objectAt(json, current, key.bytes(), start, at);
                start = at + 1;
            }
        }
        return current;
    }

    /** A value of the type JSON can have a key twice: once for an object, and once for another kind of value. */
    private static int objectAt(JsonDocument json, int node, byte[] key, int from, int to) {
        int value = json.member(node, key, from, to);
        while (value != JsonDocument.MISSING
                && !(json.kind(value) == JsonKind.OBJECT && json.hasKey(value, key, from, to))) {
            value = json.after(node, value);
        }
        return value;
    }

    private static int lowerCase(byte b) {
        return b >= 'A' && b <= 'Z' ? b | ' ' : b;
    }
}

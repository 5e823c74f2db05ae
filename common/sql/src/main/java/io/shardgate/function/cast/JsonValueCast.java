package io.shardgate.function.cast;

import static io.shardgate.type.SimpleType.STRING;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.text.BackslashEscapes;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.text.json.JsonEscapes;
import io.shardgate.text.json.StoredJson;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.JsonType;
import io.shardgate.type.MapType;
import io.shardgate.type.WideIntegerType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Casts values that were cut out of a JSON column, as ClickHouse casts a Dynamic: each value has the type that its text
 * suggests, and is cast from that. A value that is missing becomes the target's default.
 */
public final class JsonValueCast {
    private static final byte[] NULL = "NULL".getBytes(UTF_8);

    private final CastMode mode;
    private final boolean typed;
    private final StoredJson json = new StoredJson();
    private final TextBuffer element = new TextBuffer();

    private JsonValueCast(CastMode mode, boolean typed) {
        this.mode = mode;
        this.typed = typed;
    }

    public static Column cast(Column values, DataType to, CastMode mode) {
        return new JsonValueCast(mode, false).convert((BytesColumn) values, to);
    }

    /** Reads the values of a typed path, which were printed from that type and are parsed back. */
    public static Column read(Column values, DataType type) {
        return new JsonValueCast(CastMode.INSERT, true).convert((BytesColumn) values, type);
    }

    private Column convert(BytesColumn values, DataType to) {
        if (to instanceof ArrayType array) {
            return lists(values, to, '[', List.of(array.element()));
        } else if (to instanceof MapType map) {
            return lists(values, to, '{', List.of(map.key(), map.value()));
        }
        InferredJsonType[] kindOf = new InferredJsonType[values.size()];
        Arrays.setAll(kindOf, row -> InferredJsonType.of(values.bytes(), values.start(row), values.end(row)));
        int[] sourceOf = new int[kindOf.length];
        List<Column> results = new ArrayList<>();
        for (InferredJsonType kind : InferredJsonType.values()) {
            int[] rows = IntStream.range(0, kindOf.length)
                    .filter(row -> kindOf[row] == kind)
                    .toArray();
            for (int row : rows) {
                sourceOf[row] = results.size();
            }
            if (rows.length > 0) {
                results.add(RowErrors.withOriginalRows(
                        row -> rows[row], () -> plain(values.gather(rows, 0, rows.length), kind, to)));
            }
        }
        return ColumnLoops.interleave(to, sourceOf, results);
    }

    private Column plain(BytesColumn values, InferredJsonType kind, DataType to) {
        if (kind == InferredJsonType.MISSING) {
            // Only an element of an array is stored as null, and that needs a Nullable target.
            DataType from = values.start(values.size()) > 0 && !typed ? TypeTraits.NULL : to;
            return mode.converter(from, to).apply(ColumnLoops.defaults(from, values.size()));
        }
        Column texts = ColumnLoops.strings(values.size(), (row, into) -> writeText(values, row, into));
        DataType base = to.baseType();
        // A float would lose digits that these types have room for.
        if (typed
                || kind.type() == STRING
                || TextCodecs.isString(base)
                || (kind == InferredJsonType.REAL && TypeTraits.isWide(base))) {
            return (base instanceof WideIntegerType && kind == InferredJsonType.REAL ? CastMode.INSERT : mode)
                    .converter(STRING, to)
                    .apply(texts);
        }
        return mode.converter(kind.type(), to)
                .apply(CastMode.EXACT.converter(STRING, kind.type()).apply(texts));
    }

    private Column lists(BytesColumn values, DataType to, char bracket, List<DataType> children) {
        List<Column> parts = children.stream().map(child -> STRING.newColumn()).toList();
        ListColumn lists = new ListColumn(parts);
        for (int row = 0; row < values.size(); row++) {
            int start = json.open(values, row);
            if (InferredJsonType.of(values.bytes(), start, values.end(row)) != InferredJsonType.MISSING) {
                if (values.bytes()[start] != bracket) {
                    throw RowErrors.doesNotFit(values, row, new JsonType(""), to);
                }
                appendParts(values.bytes(), start, parts);
            }
            lists.endRow();
        }
        return CompositeCast.ofElements(children.stream()
                        .<UnaryOperator<Column>>map(child -> part -> convert((BytesColumn) part, child))
                        .toList())
                .apply(lists);
    }

    /** Appends an array's elements to one column, or an object's keys and values to two. */
    private void appendParts(byte[] text, int container, List<Column> parts) {
        for (int at = json.first(container); at != StoredJson.MISSING; at = json.next(at)) {
            if (parts.size() == 2) {
                ((BytesColumn) parts.get(0)).append(text, at, json.end(at));
                at = json.valueOf(at);
            }
            ((BytesColumn) parts.get(parts.size() - 1)).append(text, at, json.end(at));
        }
    }

    /** Writes what ClickHouse's toString gives: a string without its quotes, and an array as SQL writes it. */
    private void writeText(BytesColumn values, int row, TextBuffer into) {
        int start = json.open(values, row);
        if (values.bytes()[start] == '[') {
            writeArray(values.bytes(), start, into);
        } else {
            writeUnquoted(values.bytes(), start, values.end(row), into);
        }
    }

    private void writeArray(byte[] text, int start, TextBuffer into) {
        int end = json.end(start);
        for (int at = start, next; at < end; at = next) {
            boolean isPunctuation = text[at] == '[' || text[at] == ']' || text[at] == ',';
            next = isPunctuation ? at + 1 : json.end(at);
            if (text[at] == '"' || text[at] == '{') {
                element.clear();
                writeUnquoted(text, at, next, element);
                BackslashEscapes.escape(element.bytes(), 0, element.end(), into.append('\''));
                into.append('\'');
            } else if (text[at] == 'n') {
                into.append(NULL);
            } else {
                into.append(text, at, next);
            }
        }
    }

    private static void writeUnquoted(byte[] text, int from, int to, TextBuffer into) {
        if (text[from] == '"') {
            JsonEscapes.unescape(text, from + 1, to - 1, /* keepsBadEscapes= */ false, into);
        } else {
            into.append(text, from, to);
        }
    }
}

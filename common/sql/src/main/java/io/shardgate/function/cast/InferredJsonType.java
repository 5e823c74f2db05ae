package io.shardgate.function.cast;

import static io.shardgate.type.SimpleType.BOOL;
import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.NOTHING;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.text.Ascii;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/** The types that ClickHouse infers for JSON values. An empty text stands for a missing value. */
public enum InferredJsonType {
    MISSING(NOTHING),
    TEXT(STRING),
    FLAG(BOOL),
    SIGNED(INT64),
    UNSIGNED(UINT64),
    REAL(FLOAT64),
    /** An array or an object, which is cast to a plain type from its text. */
    CONTAINER(STRING);

    private static final byte[] MAX_SIGNED = Long.toString(Long.MAX_VALUE).getBytes(UTF_8);
    private static final byte[] MIN_SIGNED = Long.toString(Long.MIN_VALUE).getBytes(UTF_8);
    private static final byte[] MAX_UNSIGNED = Long.toUnsignedString(-1).getBytes(UTF_8);

    private final SimpleType type;

    InferredJsonType(SimpleType type) {
        this.type = type;
    }

    SimpleType type() {
        return type;
    }

    /** Returns the constant for the plain values of this type. */
    public static Optional<InferredJsonType> having(DataType type) {
        return Stream.of(TEXT, FLAG, SIGNED, UNSIGNED, REAL)
                .filter(kind -> kind.type == type)
                .findAny();
    }

    public static InferredJsonType of(byte[] text, int from, int to) {
        return switch (from == to ? 'n' : text[from]) {
            case 'n' -> MISSING;
            case '"' -> TEXT;
            case 't', 'f' -> FLAG;
            case '[', '{' -> CONTAINER;
            default -> ofNumber(text, from, to);
        };
    }

    private static InferredJsonType ofNumber(byte[] text, int from, int to) {
        if (Ascii.skipDigits(text, Ascii.skipSign(text, from, to), to) < to) {
            return REAL;
        } else if (isWithin(text[from] == '-' ? MIN_SIGNED : MAX_SIGNED, text, from, to)) {
            return SIGNED;
        }
        return text[from] != '-' && isWithin(MAX_UNSIGNED, text, from, to) ? UNSIGNED : REAL;
    }

    private static boolean isWithin(byte[] limit, byte[] text, int from, int to) {
        return to - from < limit.length
                || (to - from == limit.length && Arrays.compare(text, from, to, limit, 0, limit.length) <= 0);
    }
}

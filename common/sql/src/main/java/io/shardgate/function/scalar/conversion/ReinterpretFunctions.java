package io.shardgate.function.scalar.conversion;

import static io.shardgate.type.SimpleType.DATE;
import static io.shardgate.type.SimpleType.FLOAT32;
import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.INT16;
import static io.shardgate.type.SimpleType.INT32;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.INT8;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT16;
import static io.shardgate.type.SimpleType.UINT32;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;
import static io.shardgate.type.SimpleType.UUID;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.cast.StringCast;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.StoredBytes;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.WideIntegerType;
import java.util.stream.Stream;

/** The functions that take a value's bytes as they lie in ClickHouse's memory: to read them as another type, or to show them. */
public final class ReinterpretFunctions {
    private static final byte[] DIGITS = "0123456789ABCDEF".getBytes(UTF_8);

    private ReinterpretFunctions() {}

    public static void register(FunctionRegistry registry) {
        Stream.<DataType>concat(
                        Stream.of(
                                UINT8,
                                UINT16,
                                UINT32,
                                UINT64,
                                INT8,
                                INT16,
                                INT32,
                                INT64,
                                FLOAT32,
                                FLOAT64,
                                DATE,
                                DateTimeType.UTC,
                                UUID,
                                STRING),
                        Stream.of(WideIntegerType.values()))
                .forEach(type ->
                        registry.strict("reinterpretAs" + type, 1, 1, arguments -> reinterpret(arguments, type)));
        registry.strict("reinterpretAsFixedString", 1, 1, arguments -> {
            DataType type = plain(arguments).type();
            if (type == STRING) {
                throw arguments.illegalType(0, "a value of a fixed width");
            }
            return reinterpret(
                    arguments,
                    new FixedStringType(StoredBytes.of(type.newColumn(), type).fixedWidth()));
        });
        registry.strict(
                "reinterpret", 2, 2, arguments -> reinterpret(arguments, SqlParser.type(arguments.constantString(1))));
        registry.strict("hex", 1, 1, arguments -> digits(plain(arguments), 4));
        registry.strict("bin", 1, 1, arguments -> digits(plain(arguments), 1));
    }

    private static ExpressionNode reinterpret(FunctionArguments arguments, DataType to) {
        ExpressionNode value = plain(arguments);
        DataType from = value.type();
        if (to == STRING) {
            return from == STRING ? value : bytes(value).mapStrings(StringCast::writeWithoutPadding);
        }
        // Not every pattern of bits is a Bool, an enum's element, a Date32, a DateTime64 or a decimal.
        if (!(TypeTraits.isIntegerOfAnyWidth(to)
                || TypeTraits.isFloat(to)
                || to == DATE
                || to == UUID
                || to instanceof DateTimeType
                || to instanceof FixedStringType)) {
            throw ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception(
                    "Bytes cannot be reinterpreted as " + to + ". Reinterpret them as an integer, and CAST that");
        }
        return value.transform(to, column -> StoredBytes.reinterpret(column, from, to));
    }

    /**
     * An integer is written from its highest byte that is not zero, a UUID as it is printed, and any other value as it
     * lies in memory.
     */
    private static ExpressionNode digits(ExpressionNode value, int bitsPerDigit) {
        if (TypeTraits.isIntegral(value.type()) || value.type() instanceof WideIntegerType) {
            return bytes(value).mapStrings((bytes, from, to, into) -> {
                int top = to - 1;
                while (top > from && bytes[top] == 0) {
                    top--;
                }
                for (int at = top; at >= from; at--) {
                    appendDigits(bytes[at], bitsPerDigit, into);
                }
            });
        }
        return (value.type() == UUID ? value : bytes(value)).mapStrings((bytes, from, to, into) -> {
            for (int at = from; at < to; at++) {
                appendDigits(bytes[at], bitsPerDigit, into);
            }
        });
    }

    private static void appendDigits(byte value, int bitsPerDigit, TextBuffer into) {
        for (int shift = Byte.SIZE - bitsPerDigit; shift >= 0; shift -= bitsPerDigit) {
            into.append(DIGITS[value >> shift & ((1 << bitsPerDigit) - 1)]);
        }
    }

    private static ExpressionNode bytes(ExpressionNode value) {
        return value.transform(STRING, column -> StoredBytes.of(column, value.type()));
    }

    private static ExpressionNode plain(FunctionArguments arguments) {
        return arguments.require(0, StoredBytes::exist, "a number, a time, a string, a UUID or an address");
    }
}

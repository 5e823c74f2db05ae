package io.shardgate.function.scalar.string;

import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UUID;

import io.shardgate.binary.BigEndian;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.text.codec.ValueRanges;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.FixedStringType;
import java.time.temporal.ValueRange;

/** The functions that convert between a UUID and its bytes, and that read the time in one of version 7. */
public final class UuidFunctions {
    private static final DataType BYTES = new FixedStringType(16);
    private static final int MILLISECONDS = 3;
    private static final ValueRange TIMES = ValueRanges.of(new DateTime64Type(MILLISECONDS, null));

    private UuidFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict(
                "UUIDStringToNum",
                1,
                1,
                arguments -> arguments.string(0).cast(STRING).cast(UUID).reinterpretAs(BYTES));
        registry.strict("UUIDToNum", 1, 1, arguments -> uuid(arguments).reinterpretAs(BYTES));
        registry.strict(
                "UUIDNumToString",
                1,
                1,
                arguments -> arguments
                        .require(0, BYTES::equals, "a FixedString(16)")
                        .reinterpretAs(UUID)
                        .cast(STRING));
        registry.strict(
                "UUIDv7ToDateTime",
                1,
                2,
                arguments -> uuid(arguments)
                        .measureStrings(new DateTime64Type(MILLISECONDS, arguments.zone(1)), UuidFunctions::time));
    }

    private static ExpressionNode uuid(FunctionArguments arguments) {
        return arguments.require(0, UUID::equals, "a UUID");
    }

    /** Returns the milliseconds in the first 48 bits, or 0 if the four bits after them name another version. */
    private static long time(byte[] uuid, int from, int to) {
        long firstHalf = BigEndian.readLong(uuid, from);
        return (firstHalf >>> 12 & 0xF) == 7 ? NumericValues.requireInRange(TIMES, firstHalf >>> 16) : 0;
    }
}

package io.shardgate.function.scalar.string;

import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.STRING;

import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HexFormat;

/** The functions that decode hexadecimal digits, and that print sizes for people. */
public final class EncodingFunctions {

    private EncodingFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict("unhex", 1, 1, arguments -> arguments.string(0).mapStrings(EncodingFunctions::unhex));
        readable(registry, "formatReadableSize", 1024, " B, KiB, MiB, GiB, TiB, PiB, EiB, ZiB, YiB");
        readable(registry, "formatReadableDecimalSize", 1000, " B, KB, MB, GB, TB, PB, EB, ZB, YB");
        readable(
                registry,
                "formatReadableQuantity",
                1000,
                ", thousand, million, billion, trillion, quadrillion, quintillion");
    }

    /** If the number of digits is odd, the first digit makes a byte by itself. */
    private static void unhex(byte[] bytes, int from, int to, TextBuffer into) {
        int value = 0;
        for (int at = from; at < to; at++) {
            if (!HexFormat.isHexDigit(bytes[at])) {
                throw ParseErrors.invalidValue(
                        ErrorCode.CANNOT_PARSE_TEXT, STRING, bytes, from, to, "unhex takes hexadecimal digits");
            }
            value = value << 4 | HexFormat.fromHexDigit(bytes[at]);
            if ((to - at) % 2 == 1) {
                into.append(value & 0xFF);
            }
        }
    }

    private static void readable(FunctionRegistry registry, String name, int step, String unitList) {
        String[] units = unitList.split(",", -1);
        registry.strict(
                name,
                1,
                1,
                arguments -> arguments
                        .number(0)
                        .cast(FLOAT64)
                        .transform(
                                STRING,
                                column -> ColumnLoops.strings(column.size(), (row, into) -> {
                                    double value = ((LongColumn) column).getDouble(row);
                                    int unit = 0;
                                    for (; Math.abs(value) >= step && unit < units.length - 1; unit++) {
                                        value /= step;
                                    }
                                    into.append(twoPlaces(value)).append(units[unit]);
                                })));
    }

    private static String twoPlaces(double value) {
        if (!Double.isFinite(value)) {
            return Double.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
        }
        return new BigDecimal(value).setScale(2, RoundingMode.HALF_UP).toPlainString();
    }
}

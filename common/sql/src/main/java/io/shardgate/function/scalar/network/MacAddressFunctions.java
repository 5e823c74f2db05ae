package io.shardgate.function.scalar.network;

import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.text.Ascii;
import java.util.HexFormat;

/** The functions that convert between a MAC address and the number in the low six bytes of a UInt64. */
public final class MacAddressFunctions {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final int TEXT_LENGTH = "00:00:00:00:00:00".length();

    private MacAddressFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict(
                "MACStringToNum",
                1,
                1,
                arguments -> arguments.string(0).measureStrings(UINT64, MacAddressFunctions::parse));
        registry.strict(
                "MACNumToString",
                1,
                1,
                arguments -> arguments.integer(0).transform(STRING, MacAddressFunctions::print));
    }

    /** Text that is no address gives 0. Any character may stand between the bytes. */
    private static long parse(byte[] text, int from, int to) {
        long address = to - from == TEXT_LENGTH ? 0 : -1;
        for (int at = from; at < to && address >= 0; at += 3) {
            address = address << Byte.SIZE | Ascii.hexValue(text[at]) << 4 | Ascii.hexValue(text[at + 1]);
        }
        return Math.max(address, 0);
    }

    private static Column print(Column addresses) {
        return ColumnLoops.strings(addresses.size(), (row, into) -> {
            for (int shift = 5 * Byte.SIZE; shift >= 0; shift -= Byte.SIZE) {
                int b = (int) (((LongColumn) addresses).get(row) >>> shift);
                into.append(HEX.toHighHexDigit(b)).append(HEX.toLowHexDigit(b)).append(':');
            }
            into.truncate(TEXT_LENGTH);
        });
    }
}

package io.shardgate.function.scalar.network;

import static io.shardgate.type.SimpleType.IPV4;
import static io.shardgate.type.SimpleType.IPV6;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT32;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.cast.StringCast;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.text.Ascii;
import io.shardgate.text.ByteSearch;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.ValueParser;
import io.shardgate.type.DataType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.NullableType;
import io.shardgate.type.TupleType;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;

/** The functions that convert IP addresses, mask them, and test them against networks. */
public final class IpAddressFunctions {
    private static final int V6_BYTES = 16;
    private static final int V4_BITS = 32;
    private static final int V6_BITS = 128;
    private static final DataType V6_AS_BYTES = new FixedStringType(V6_BYTES);
    private static final byte[] V4_MAPPED_PREFIX = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -1, -1};
    private static final ValueParser V6_PARSER = StringCast.exactParser(IPV6);

    private IpAddressFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict(
                "IPv4NumToString inet_ntoa", 1, 1, arguments -> v4(arguments).cast(STRING));
        registry.strict(
                "IPv6NumToString inet6_ntoa", 1, 1, arguments -> v6(arguments).cast(STRING));
        registry.strict(
                "IPv4NumToStringClassC",
                1,
                1,
                arguments -> v4(arguments)
                        .cast(STRING)
                        .mapStrings((text, from, to, into) -> into.append(
                                        text, from, ByteSearch.lastIndexOf(text, from, to, '.') + 1)
                                .append('x')
                                .append('x')
                                .append('x')));
        parsers(registry, "IPv4StringToNum", "inet_aton", IPV4, UINT32);
        parsers(registry, "IPv6StringToNum", "inet6_aton", IPV6, V6_AS_BYTES);
        registry.strict(
                "isIPv4String", 1, 1, arguments -> arguments.string(0).measureStrings(UINT8, IpAddressFunctions::isV4));
        registry.strict(
                "isIPv6String", 1, 1, arguments -> arguments.string(0).transform(UINT8, IpAddressFunctions::areV6));
        registry.strict(
                "IPv4ToIPv6",
                1,
                1,
                arguments -> v4(arguments).cast(IPV6).reinterpretAs(arguments.type(0) == IPV4 ? IPV6 : V6_AS_BYTES));
        registry.strict("IPv4CIDRToRange", 2, 2, IpAddressFunctions::v4Range);
        registry.strict("IPv6CIDRToRange", 2, 2, IpAddressFunctions::v6Range);
        registry.strict("cutIPv6", 3, 3, IpAddressFunctions::cut);
        registry.strict("isIPAddressInRange", 2, 2, IpAddressFunctions::isInRange);
    }

    private static void parsers(
            FunctionRegistry registry, String name, String alias, DataType address, DataType result) {
        registry.strict(
                name + " " + alias,
                1,
                1,
                arguments -> arguments.string(0).cast(address).reinterpretAs(result));
        registry.strict(
                name + "OrDefault",
                1,
                1,
                arguments -> arguments.string(0).transform(result, StringCast.parseOrDefault(address)));
        registry.strict(
                name + "OrNull",
                1,
                1,
                arguments -> arguments
                        .string(0)
                        .transform(new NullableType(result), StringCast.parseOrDefault(new NullableType(address))));
    }

    private static ExpressionNode v4(FunctionArguments arguments) {
        return arguments.integer(0).cast(IPV4);
    }

    private static ExpressionNode v6(FunctionArguments arguments) {
        return arguments
                .require(0, type -> type == IPV6 || type.equals(V6_AS_BYTES), "an IPv6 or a FixedString(16)")
                .reinterpretAs(IPV6);
    }

    /** Unlike {@code toIPv4}, this allows no leading zeros. */
    private static long isV4(byte[] text, int from, int to) {
        int at = from;
        for (int part = 0; part < 4; part++) {
            int end = Ascii.skipDigits(text, at, to);
            boolean isByte = end > at && end - at <= 3 && Ascii.parseDigits(text, at, end) <= 0xFF;
            if (!isByte || (text[at] == '0' && end - at > 1) || (part < 3 ? end == to || text[end] != '.' : end < to)) {
                return 0;
            }
            at = end + 1;
        }
        return 1;
    }

    private static Column areV6(Column column) {
        BytesColumn texts = (BytesColumn) column;
        BytesColumn parsed = new BytesColumn(V6_BYTES);
        return ColumnLoops.flags(texts.size(), row -> {
            parsed.truncate(0);
            return hasColon(texts, row, texts.end(row)) && parse(texts, row, texts.end(row), parsed);
        });
    }

    private static ExpressionNode v4Range(FunctionArguments arguments) {
        DataType type = new TupleType(List.of(IPV4, IPV4));
        return ExpressionNode.of(type, List.of(v4(arguments), bits(arguments, 1)), (columns, rows) -> {
            LongColumn addresses = (LongColumn) columns.get(0);
            LongColumn prefixes = (LongColumn) columns.get(1);
            IntToLongFunction hostBits = row -> (1L << (V4_BITS - Math.min(V4_BITS, prefixes.get(row)))) - 1;
            return new TupleColumn(List.of(
                    ColumnLoops.longs(IPV4, rows, row -> addresses.get(row) & ~hostBits.applyAsLong(row)),
                    ColumnLoops.longs(IPV4, rows, row -> addresses.get(row) | hostBits.applyAsLong(row))));
        });
    }

    private static ExpressionNode v6Range(FunctionArguments arguments) {
        DataType type = new TupleType(List.of(IPV6, IPV6));
        return ExpressionNode.of(type, List.of(v6(arguments), bits(arguments, 1)), (columns, rows) -> {
            BytesColumn addresses = (BytesColumn) columns.get(0);
            IntUnaryOperator prefixes = row -> (int) ((LongColumn) columns.get(1)).get(row);
            return new TupleColumn(List.of(masked(addresses, prefixes, 0), masked(addresses, prefixes, -1)));
        });
    }

    /** Zeroes the last bytes of an address. The third argument counts them for one that holds an IPv4 address. */
    private static ExpressionNode cut(FunctionArguments arguments) {
        int ofV6 = arguments.constantInt(1, 0);
        int ofV4 = arguments.constantInt(2, 0);
        if (Math.min(ofV6, ofV4) < 0 || Math.max(ofV6, ofV4) > V6_BYTES) {
            throw ErrorCode.ARGUMENT_OUT_OF_BOUND.exception("cutIPv6 cuts 0 to 16 bytes");
        }
        return v6(arguments)
                .transform(IPV6, column -> {
                    BytesColumn addresses = (BytesColumn) column;
                    return masked(
                            addresses, row -> V6_BITS - Byte.SIZE * (isMappedV4(addresses, row) ? ofV4 : ofV6), 0);
                })
                .cast(STRING);
    }

    /** Keeps a prefix of each address, and takes the other bits from {@code fill}. */
    private static Column masked(BytesColumn addresses, IntUnaryOperator prefixBits, int fill) {
        return ColumnLoops.build(IPV6, addresses.size(), (row, column) -> {
            BytesColumn into = (BytesColumn) column;
            int start = into.beginValue(V6_BYTES);
            int prefix = prefixBits.applyAsInt(row);
            for (int i = 0; i < V6_BYTES; i++) {
                int mask = mask(prefix, i);
                into.bytes()[start + i] =
                        (byte) ((addresses.bytes()[addresses.start(row) + i] & mask) | (fill & ~mask));
            }
            into.endValue(start + V6_BYTES);
        });
    }

    /** An address is never in a network of the other version, even if it is an IPv4 address written as IPv6. */
    private static ExpressionNode isInRange(FunctionArguments arguments) {
        boolean isAddress = arguments.type(0) == IPV4 || arguments.type(0) == IPV6;
        ExpressionNode address = isAddress ? arguments.get(0).cast(STRING) : arguments.string(0);
        return ExpressionNode.of(UINT8, List.of(address, arguments.string(1)), (columns, rows) -> {
            BytesColumn addresses = (BytesColumn) columns.get(0);
            BytesColumn networks = (BytesColumn) columns.get(1);
            BytesColumn parsed = new BytesColumn(V6_BYTES);
            return ColumnLoops.flags(rows, row -> {
                parsed.truncate(0);
                if (!parse(addresses, row, addresses.end(row), parsed)) {
                    throw invalid(addresses, row, "expected an IP address");
                }
                boolean isV6 = hasColon(networks, row, networks.end(row));
                int prefix = parseNetwork(networks, row, isV6, parsed);
                int difference = 0;
                for (int i = 0; i < V6_BYTES; i++) {
                    difference |= (parsed.bytes()[i] ^ parsed.bytes()[V6_BYTES + i]) & mask(prefix, i);
                }
                return difference == 0 && hasColon(addresses, row, addresses.end(row)) == isV6;
            });
        });
    }

    /** Appends a network's address as IPv6, and returns the length of its prefix in that form. */
    private static int parseNetwork(BytesColumn networks, int row, boolean isV6, BytesColumn into) {
        int end = networks.end(row);
        int slash = ByteSearch.indexOf(networks.bytes(), networks.start(row), end, '/');
        long prefix = slash >= 0 && slash + 1 < end && end - slash <= 4
                ? Ascii.parseDigits(networks.bytes(), slash + 1, end)
                : -1;
        if (prefix < 0 || prefix > (isV6 ? V6_BITS : V4_BITS) || !parse(networks, row, slash, into)) {
            throw invalid(networks, row, "expected a network such as 192.0.2.0/24");
        }
        return (int) prefix + (isV6 ? 0 : V6_BITS - V4_BITS);
    }

    private static boolean parse(BytesColumn texts, int row, int end, BytesColumn into) {
        try {
            V6_PARSER.parse(texts.bytes(), texts.start(row), end, into);
            return true;
        } catch (ShardgateException notAnAddress) {
            return false;
        }
    }

    /** Returns the bits of one byte of an address that belong to a prefix of this length. */
    private static int mask(int prefixBits, int index) {
        return 0xFF00 >> Math.max(0, Math.min(Byte.SIZE, prefixBits - Byte.SIZE * index)) & 0xFF;
    }

    private static boolean isMappedV4(BytesColumn addresses, int row) {
        int start = addresses.start(row);
        return Arrays.equals(
                addresses.bytes(),
                start,
                start + V4_MAPPED_PREFIX.length,
                V4_MAPPED_PREFIX,
                0,
                V4_MAPPED_PREFIX.length);
    }

    private static boolean hasColon(BytesColumn texts, int row, int end) {
        return ByteSearch.indexOf(texts.bytes(), texts.start(row), end, ':') >= 0;
    }

    private static ExpressionNode bits(FunctionArguments arguments, int index) {
        return arguments.integer(index).castExactly(UINT8);
    }

    private static ShardgateException invalid(BytesColumn texts, int row, String expected) {
        return ParseErrors.invalidValue(
                ErrorCode.CANNOT_PARSE_TEXT, STRING, texts.bytes(), texts.start(row), texts.end(row), expected);
    }
}

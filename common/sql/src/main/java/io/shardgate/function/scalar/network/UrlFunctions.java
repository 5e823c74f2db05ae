package io.shardgate.function.scalar.network;

import static io.shardgate.function.scalar.network.UrlPart.NONE;
import static io.shardgate.function.scalar.network.UrlPart.end;
import static io.shardgate.function.scalar.network.UrlPart.span;
import static io.shardgate.function.scalar.network.UrlPart.start;
import static io.shardgate.function.scalar.network.UrlPart.startsWith;
import static io.shardgate.function.scalar.network.UrlPart.until;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT16;

import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.StringOperator;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.scalar.string.SplitFunctions;
import io.shardgate.text.Ascii;
import io.shardgate.type.ArrayType;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** The functions that extract a part of a URL, cut one out, and escape or unescape a part. */
public final class UrlFunctions {
    private static final HexFormat HEX = HexFormat.of().withUpperCase();

    private UrlFunctions() {}

    public static void register(FunctionRegistry registry) {
        define(registry, "protocol", extract(UrlAuthority::protocol));
        define(registry, "domain", extract(UrlAuthority::host));
        define(registry, "domainWithoutWWW", extract(UrlAuthority::hostWithoutWww));
        define(registry, "topLevelDomain", extract(UrlAuthority::topLevelDomain));
        define(registry, "path", extract(path("?#")));
        define(registry, "pathFull", extract(path("")));
        define(registry, "cutWWW", cut(UrlAuthority::www));
        define(registry, "queryString", extract(afterMark(UrlFunctions::query, "?")));
        define(registry, "cutQueryString", cut(UrlFunctions::query));
        define(registry, "fragment", extract(afterMark(UrlFunctions::fragment, "#")));
        define(registry, "cutFragment", cut(UrlFunctions::fragment));
        define(registry, "queryStringAndFragment", extract(afterMark(UrlFunctions::queryAndFragment, "?")));
        define(registry, "cutQueryStringAndFragment", cut(UrlFunctions::queryAndFragment));
        registry.strict("port", 1, 2, arguments -> {
            int absent = arguments.constantInt(1, 0) & Character.MAX_VALUE;
            return arguments.string(0).measureStrings(UINT16, (url, from, to) -> {
                int port = UrlAuthority.port(url, from, to);
                return port < 0 ? absent : port;
            });
        });
        registry.strict(
                "extractURLParameter",
                2,
                2,
                arguments -> arguments.string(0).mapStrings(extract(value(arguments.constantBytes(1)))));
        registry.strict("cutURLParameter", 2, 2, UrlFunctions::cutParameters);
        registry.strict("extractURLParameters", 1, 1, arguments -> parameters(arguments, /* withValues= */ true));
        registry.strict("extractURLParameterNames", 1, 1, arguments -> parameters(arguments, /* withValues= */ false));
        define(registry, "encodeURLComponent", encoder(/* spaceAsPlus= */ false));
        define(registry, "encodeURLFormComponent", encoder(/* spaceAsPlus= */ true));
        define(registry, "decodeURLComponent", decoder(/* spaceAsPlus= */ false));
        define(registry, "decodeURLFormComponent", decoder(/* spaceAsPlus= */ true));
    }

    private static void define(FunctionRegistry registry, String name, StringOperator operator) {
        registry.strict(name, 1, 1, arguments -> arguments.string(0).mapStrings(operator));
    }

    /** Leaves out the mark that introduces a part. */
    private static UrlPart afterMark(UrlPart part, String mark) {
        return (url, from, to) -> {
            long span = part.find(url, from, to);
            return startsWith(url, start(span), end(span), mark) ? span(start(span) + 1, end(span)) : span;
        };
    }

    private static StringOperator extract(UrlPart part) {
        return (url, from, to, into) -> {
            long span = part.find(url, from, to);
            into.append(url, start(span), end(span));
        };
    }

    private static StringOperator cut(UrlPart part) {
        return (url, from, to, into) -> {
            long span = part.find(url, from, to);
            if (start(span) == end(span)) {
                into.append(url, from, to);
            } else {
                into.append(url, from, start(span)).append(url, end(span), to);
            }
        };
    }

    private static UrlPart path(String enders) {
        return (url, from, to) -> {
            int slash = until(url, from, to, "/");
            int start = startsWith(url, slash, to, "//") ? until(url, slash + 2, to, "/") : slash;
            return span(start, until(url, start, to, enders));
        };
    }

    private static long query(byte[] url, int from, int to) {
        int start = until(url, from, to, "?");
        return span(start, until(url, start, to, "#"));
    }

    private static long fragment(byte[] url, int from, int to) {
        return span(until(url, from, to, "#"), to);
    }

    private static long queryAndFragment(byte[] url, int from, int to) {
        int query = until(url, from, to, "?");
        return span(query < to ? query : until(url, from, to, "#"), to);
    }

    /** Finds the value of the first parameter of this name, in the query string or the fragment. */
    private static UrlPart value(byte[] name) {
        return (url, from, to) -> {
            for (int at = until(url, from, to, "?#"); at < to; at = until(url, at + 1, to, "?#&")) {
                int equals = at + 1 + name.length;
                if (startsWith(url, equals, to, "=") && Arrays.equals(url, at + 1, equals, name, 0, name.length)) {
                    return span(equals + 1, until(url, equals + 1, to, "&#"));
                }
            }
            return NONE;
        };
    }

    private static ExpressionNode cutParameters(FunctionArguments arguments) {
        List<byte[]> names = arguments.type(1) instanceof ArrayType
                ? arguments.constantStrings(1)
                : List.of(arguments.constantBytes(1));
        ExpressionLimits.checkDepth(names.size());
        ExpressionNode urls = arguments.string(0).cast(STRING);
        for (byte[] name : names) {
            urls = urls.mapStrings(cut(parameter(name)));
        }
        return urls;
    }

    /** Finds a parameter with one of the & next to it. */
    private static UrlPart parameter(byte[] name) {
        UrlPart values = value(name);
        return (url, from, to) -> {
            long value = values.find(url, from, to);
            if (value == NONE) {
                return NONE;
            }
            int start = start(value) - 1 - name.length;
            return startsWith(url, end(value), to, "&")
                    ? span(start, end(value) + 1)
                    : span(url[start - 1] == '&' ? start - 1 : start, end(value));
        };
    }

    /** As in ClickHouse, a name without a value is left out if it ends the URL. */
    private static ExpressionNode parameters(FunctionArguments arguments, boolean withValues) {
        SplitFunctions.Splitter splitter = (url, from, to, parts) -> {
            for (int start = until(url, from, to, "?#") + 1; start < to; ) {
                int endOfName = until(url, start, to, "=&#?");
                int end = startsWith(url, endOfName, to, "=") ? until(url, endOfName, to, "&#") : endOfName;
                if (endOfName < to && url[endOfName] != '?') {
                    parts.append(url, start, withValues ? end : endOfName);
                }
                start = end + 1;
            }
        };
        return SplitFunctions.split(arguments.string(0), splitter, Integer.MAX_VALUE);
    }

    private static StringOperator encoder(boolean spaceAsPlus) {
        return (text, from, to, into) -> {
            for (int at = from; at < to; at++) {
                byte b = text[at];
                if (b > 0 && (Character.isLetterOrDigit(b) || "-_.~".indexOf(b) >= 0)) {
                    into.append(b);
                } else if (b == ' ' && spaceAsPlus) {
                    into.append('+');
                } else {
                    into.append('%').append(HEX.toHighHexDigit(b)).append(HEX.toLowHexDigit(b));
                }
            }
        };
    }

    /** A % that is not followed by two hexadecimal digits stays, and so do the two bytes after it. */
    private static StringOperator decoder(boolean spaceAsPlus) {
        return (text, from, to, into) -> {
            for (int at = from; at < to; ) {
                int end = Math.min(to, text[at] == '%' ? at + 3 : at + 1);
                int value = end - at == 3 ? Ascii.hexValue(text[at + 1]) << 4 | Ascii.hexValue(text[at + 2]) : -1;
                if (value >= 0) {
                    into.append(value);
                } else if (text[at] == '+' && spaceAsPlus) {
                    into.append(' ');
                } else {
                    into.append(text, at, end);
                }
                at = end;
            }
        };
    }
}

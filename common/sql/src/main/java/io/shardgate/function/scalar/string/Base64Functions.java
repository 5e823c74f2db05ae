package io.shardgate.function.scalar.string;

import static io.shardgate.type.SimpleType.STRING;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.StringOperator;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import tools.jackson.core.Base64Variant;
import tools.jackson.core.Base64Variants;

/** The functions that encode and decode Base64, in its usual alphabet or in that for URLs. */
public final class Base64Functions {
    private static final int GROUP = 4;

    // The JDK's codec needs arrays of its own for each string. Jackson's works in place, a group at a time.
    private static final Base64Variant STANDARD = Base64Variants.MIME_NO_LINEFEEDS;
    private static final Base64Variant FOR_URLS = Base64Variants.MODIFIED_FOR_URL;

    private Base64Functions() {}

    public static void register(FunctionRegistry registry) {
        encoder(registry, "base64Encode to_base64", STANDARD);
        encoder(registry, "base64URLEncode", FOR_URLS);
        define(
                registry,
                "base64Decode from_base64",
                (bytes, from, to, into) -> require(decode(bytes, from, to, false, into), bytes, from, to));
        define(
                registry,
                "base64URLDecode",
                (bytes, from, to, into) -> require(decode(bytes, from, to, true, into), bytes, from, to));
        define(registry, "tryBase64URLDecode", (bytes, from, to, into) -> decode(bytes, from, to, true, into));
        define(registry, "tryBase64Decode", (bytes, from, to, into) -> {
            if (isPadded(bytes, from, to)) {
                decode(bytes, from, to, false, into);
            }
        });
    }

    private static void encoder(FunctionRegistry registry, String names, Base64Variant variant) {
        define(registry, names, (bytes, from, to, into) -> encode(bytes, from, to, variant, into));
    }

    private static void define(FunctionRegistry registry, String names, StringOperator operator) {
        registry.strict(names, 1, 1, arguments -> arguments.string(0).mapStrings(operator));
    }

    private static void encode(byte[] bytes, int from, int to, Base64Variant variant, TextBuffer into) {
        int end = into.extend((to - from + 2) / 3 * GROUP);
        for (int at = from; at < to; at += 3) {
            int count = Math.min(3, to - at);
            int bits = 0;
            for (int i = 0; i < 3; i++) {
                bits = (bits << 8) | (i < count ? bytes[at + i] & 0xFF : 0);
            }
            end = count == 3
                    ? variant.encodeBase64Chunk(bits, into.bytes(), end)
                    : variant.encodeBase64Partial(bits, count, into.bytes(), end);
        }
        into.truncate(end);
    }

    /**
     * Skips white space, and takes padding that is complete or absent. The alphabet for URLs also takes the two
     * characters that it replaces. Appends nothing if the text is not Base64.
     */
    private static boolean decode(byte[] bytes, int from, int to, boolean forUrls, TextBuffer into) {
        int start = into.end();
        int digits = 0;
        int padding = 0;
        int bits = 0;
        for (int at = from; at < to; at++) {
            if (bytes[at] == '=') {
                padding++;
            } else if (!Ascii.isSpace(bytes[at])) {
                int digit = STANDARD.decodeBase64Byte(bytes[at]);
                if (digit < 0 && forUrls) {
                    digit = FOR_URLS.decodeBase64Byte(bytes[at]);
                }
                if (digit < 0 || padding > 0) {
                    into.truncate(start);
                    return false;
                }
                bits = (bits << 6) | digit;
                // Each digit but a group's first completes a byte.
                if (digits++ % GROUP != 0) {
                    into.append(bits >> (2 * missingFromGroup(digits)));
                }
            }
        }
        boolean isComplete = digits % GROUP != 1 && (padding == 0 || padding == missingFromGroup(digits));
        if (!isComplete) {
            into.truncate(start);
        }
        return isComplete;
    }

    private static int missingFromGroup(int digits) {
        return Math.floorMod(-digits, GROUP);
    }

    private static boolean isPadded(byte[] bytes, int from, int to) {
        int length = 0;
        for (int at = from; at < to; at++) {
            length += Ascii.isSpace(bytes[at]) ? 0 : 1;
        }
        return length % GROUP == 0;
    }

    private static void require(boolean isBase64, byte[] bytes, int from, int to) {
        if (!isBase64) {
            throw ParseErrors.invalidValue(ErrorCode.INCORRECT_DATA, STRING, bytes, from, to, "it is not Base64");
        }
    }
}

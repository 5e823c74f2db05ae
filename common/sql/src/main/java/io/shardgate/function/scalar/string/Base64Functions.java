package io.shardgate.function.scalar.string;

import static io.shardgate.type.SimpleType.STRING;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.StringOperator;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import java.util.Arrays;
import java.util.Base64;

/** The functions that encode and decode Base64, in its usual alphabet or in that for URLs. */
public final class Base64Functions {
    private static final int GROUP = 4;

    private Base64Functions() {}

    public static void register(FunctionRegistry registry) {
        encoder(registry, "base64Encode to_base64", Base64.getEncoder());
        encoder(registry, "base64URLEncode", Base64.getUrlEncoder().withoutPadding());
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

    private static void encoder(FunctionRegistry registry, String names, Base64.Encoder encoder) {
        define(
                registry,
                names,
                (bytes, from, to, into) -> into.append(encoder.encode(Arrays.copyOfRange(bytes, from, to))));
    }

    private static void define(FunctionRegistry registry, String names, StringOperator operator) {
        registry.strict(names, 1, 1, arguments -> arguments.string(0).mapStrings(operator));
    }

    /** Skips white space. The alphabet for URLs also takes the two characters that it replaces. */
    private static boolean decode(byte[] bytes, int from, int to, boolean forUrls, TextBuffer into) {
        byte[] digits = new byte[to - from];
        int length = 0;
        for (int at = from; at < to; at++) {
            if (!Ascii.isSpace(bytes[at])) {
                digits[length++] =
                        forUrls && bytes[at] == '-' ? (byte) '+' : forUrls && bytes[at] == '_' ? (byte) '/' : bytes[at];
            }
        }
        try {
            into.append(Base64.getDecoder().decode(Arrays.copyOf(digits, length)));
            return true;
        } catch (IllegalArgumentException notBase64) {
            return false;
        }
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

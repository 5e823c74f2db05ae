package io.shardgate.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Converts text input to UTF-8, going by its byte order mark or else by the declared charset. It never guesses an
 * encoding, and it refuses data that is evidently not text, such as an archive.
 */
final class TextEncodings {
    private static final int SIGNATURE_BYTES = 4;

    /** The mark of UTF-32LE begins with that of UTF-16LE, so it comes first. */
    private static final ByteOrderMark[] MARKS = {
        ByteOrderMark.UTF_8,
        ByteOrderMark.UTF_32LE,
        ByteOrderMark.UTF_32BE,
        ByteOrderMark.UTF_16LE,
        ByteOrderMark.UTF_16BE
    };

    private TextEncodings() {}

    /** @param mayHoldAnyBytes whether the first value may be binary, and so look like a signature by chance */
    static void normalize(InputBuffer input, @Nullable Charset declared, boolean mayHoldAnyBytes) {
        input.has(SIGNATURE_BYTES);
        if (mayHoldAnyBytes && (declared == null || declared.equals(UTF_8))) {
            input.position += startsWith(input, 0xEF, 0xBB, 0xBF) ? ByteOrderMark.UTF_8.length() : 0;
            return;
        }
        refuseArchives(input);
        for (ByteOrderMark mark : MARKS) {
            if (input.limit >= mark.length() && input.bytes[0] == (byte) mark.get(0) && startsWith(input, mark)) {
                input.position += mark.length();
                decode(input, Charset.forName(mark.getCharsetName()));
                return;
            }
        }
        decode(input, declared == null ? UTF_8 : declared);
        refuseZeros(input);
    }

    private static void refuseArchives(InputBuffer input) {
        if (startsWith(input, 0x1F, 0x8B) || startsWith(input, 0x28, 0xB5, 0x2F, 0xFD)) {
            throw ErrorCode.INCORRECT_DATA.exception("The data is compressed. Send it with Content-Encoding: "
                    + (input.bytes[0] == 0x1F ? "gzip" : "zstd"));
        } else if (startsWith(input, 'P', 'K', 3, 4)) {
            throw ErrorCode.INCORRECT_DATA.exception(
                    "The data is a ZIP archive or a workbook. Extract it, or save it as CSV");
        }
    }

    /**
     * Refuses undeclared UTF-16 and UTF-32. ASCII text in those encodings is also valid UTF-8, and would be stored with
     * zero bytes between its letters.
     */
    private static void refuseZeros(InputBuffer input) {
        input.has(SIGNATURE_BYTES);
        for (int at = 0; at < Math.min(input.limit, SIGNATURE_BYTES); at++) {
            if (input.bytes[at] == 0) {
                throw ErrorCode.INCORRECT_DATA.exception("The text has a NUL in its first four bytes, as UTF-16 and"
                        + " UTF-32 have. Convert it to UTF-8, or declare its encoding, as in Content-Type: text/csv;"
                        + " charset=UTF-16LE or load --charset. If the NUL is meant, begin with a byte order mark");
            }
        }
    }

    private static void decode(InputBuffer input, Charset charset) {
        if (!charset.equals(UTF_8)) {
            input.filter(stream -> toUtf8(stream, charset));
        }
    }

    /** Passes an explicit decoder and encoder, because those report invalid input where the default ones replace it. */
    private static InputStream toUtf8(InputStream stream, Charset charset) {
        try {
            InputStream converted = ReaderInputStream.builder()
                    .setReader(new InputStreamReader(stream, charset.newDecoder()))
                    .setCharsetEncoder(UTF_8.newEncoder())
                    .get();
            return new ProxyInputStream(converted) {
                @Override
                protected void handleIOException(IOException failure) throws IOException {
                    if (failure instanceof CharacterCodingException) {
                        throw ErrorCode.INCORRECT_DATA.exception("The data is not valid " + charset + " text", failure);
                    }
                    throw failure;
                }
            };
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    private static boolean startsWith(InputBuffer input, int... signature) {
        int matched = 0;
        while (matched < Math.min(signature.length, input.limit) && input.bytes[matched] == (byte) signature[matched]) {
            matched++;
        }
        return matched == signature.length;
    }

    private static boolean startsWith(InputBuffer input, ByteOrderMark mark) {
        return Arrays.equals(input.bytes, 0, mark.length(), mark.getBytes(), 0, mark.length());
    }
}

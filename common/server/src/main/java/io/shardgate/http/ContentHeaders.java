package io.shardgate.http;

import static java.util.Objects.requireNonNullElse;

import io.shardgate.compression.Compression;
import io.shardgate.error.ErrorCode;
import jakarta.servlet.http.HttpServletRequest;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.MediaType;

/** Reads the headers that describe a request's body and the encodings that its client accepts. */
final class ContentHeaders {
    private static final Pattern CHARSET =
            Pattern.compile(";\\s*charset\\s*=\\s*\"?([^\";\\s]+)", Pattern.CASE_INSENSITIVE);
    private static final Pattern ZERO_QUALITY = Pattern.compile(".*;\\s*q\\s*=\\s*0(\\.0*)?\\s*");

    private ContentHeaders() {}

    static boolean isMultipart(HttpServletRequest request) {
        return hasType(request, MediaType.MULTIPART_FORM_DATA_VALUE);
    }

    /** Returns the compression that {@code Content-Encoding} names, or an empty list. */
    static List<Compression> compressions(HttpServletRequest request) {
        String encoding = requireNonNullElse(request.getHeader(HttpHeaders.CONTENT_ENCODING), "")
                .strip();
        if (encoding.isEmpty() || encoding.equalsIgnoreCase("identity")) {
            return List.of();
        }
        return List.of(Compression.ofEncoding(encoding)
                .orElseThrow(() -> ErrorCode.UNKNOWN_COMPRESSION_METHOD.exception("Content-Encoding " + encoding
                        + " is not supported. Use one of " + Compression.CONTENT_ENCODINGS)));
    }

    /** Returns the compression that we prefer among those that {@code Accept-Encoding} allows. */
    static Optional<Compression> accepted(HttpServletRequest request) {
        return Stream.of(requireNonNullElse(request.getHeader(HttpHeaders.ACCEPT_ENCODING), "")
                        .split(","))
                .filter(offer -> !ZERO_QUALITY.matcher(offer).matches())
                .flatMap(offer -> Compression.ofEncoding(offer.split(";", 2)[0].strip()).stream())
                .min(Comparator.comparingInt(Compression.CONTENT_ENCODINGS::indexOf));
    }

    /**
     * Returns the charset that {@code Content-Type} declares, or null. Latin-1 is ignored on plain text and forms,
     * because HTTP libraries add it there by default, whatever the bytes are.
     */
    static @Nullable Charset charset(HttpServletRequest request) {
        String type = request.getContentType();
        Matcher declared = type == null || type.indexOf(';') < 0 ? null : CHARSET.matcher(type);
        if (declared == null || !declared.find()) {
            return null;
        }
        try {
            Charset charset = Charset.forName(declared.group(1));
            boolean isLibraryDefault = charset.equals(StandardCharsets.ISO_8859_1)
                    && (hasType(request, MediaType.TEXT_PLAIN_VALUE)
                            || hasType(request, MediaType.APPLICATION_FORM_URLENCODED_VALUE));
            return isLibraryDefault ? null : charset;
        } catch (IllegalArgumentException unknown) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "Content-Type names the charset '" + declared.group(1)
                            + "', which is not known. Convert the text to UTF-8",
                    unknown);
        }
    }

    private static boolean hasType(HttpServletRequest request, String type) {
        return requireNonNullElse(request.getContentType(), "").regionMatches(true, 0, type, 0, type.length());
    }
}

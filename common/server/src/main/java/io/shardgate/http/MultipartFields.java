package io.shardgate.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.error.ErrorCode;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.Part;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.Map;

/** Reads the fields of a multipart form. ClickHouse treats them as it does the parameters of the URL. */
final class MultipartFields {
    private MultipartFields() {}

    static Map<String, String> read(HttpServletRequest request) {
        Map<String, String> fields = new HashMap<>();
        try {
            for (Part part : request.getParts()) {
                String name = part.getName();
                if (part.getSubmittedFileName() != null && !name.equals("query") && !name.startsWith("param_")) {
                    throw ErrorCode.NOT_IMPLEMENTED.exception(
                            "The form has a file, " + name
                                    + ", and external tables are not supported. Send rows as the whole body, as curl --data-binary does");
                }
                try (InputStream value = part.getInputStream()) {
                    fields.put(
                            name,
                            UTF_8.newDecoder()
                                    .decode(ByteBuffer.wrap(value.readAllBytes()))
                                    .toString());
                }
            }
        } catch (CharacterCodingException malformed) {
            throw ErrorCode.BAD_ARGUMENTS.exception("A field of the form is not UTF-8", malformed);
        } catch (IOException | ServletException | IllegalStateException refused) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "The form cannot be read: " + refused.getMessage()
                            + ". Send rows as the whole body, as curl --data-binary does",
                    refused);
        }
        return fields;
    }
}

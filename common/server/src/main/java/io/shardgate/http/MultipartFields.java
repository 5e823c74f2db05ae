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
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The fields of a multipart form, which ClickHouse treats as it does the parameters of the URL.
 *
 * @param files the parts that are external tables
 */
public record MultipartFields(Map<String, String> fields, List<Part> files) {

    static final MultipartFields NONE = new MultipartFields(Map.of(), List.of());

    static MultipartFields read(HttpServletRequest request) {
        Map<String, String> fields = new LinkedHashMap<>();
        List<Part> files = new ArrayList<>();
        try {
            for (Part part : request.getParts()) {
                String name = part.getName();
                if (part.getSubmittedFileName() != null && !name.equals("query") && !name.startsWith("param_")) {
                    files.add(part);
                    continue;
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
        return new MultipartFields(fields, files);
    }

    /** Refuses a form with external tables, which only ClickHouse itself can read. */
    public void checkHasNoFiles() {
        if (!files.isEmpty()) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "The form has a file, " + files.get(0).getName()
                            + ", and external tables are not supported. Send rows as the whole body, as curl --data-binary does");
        }
    }
}

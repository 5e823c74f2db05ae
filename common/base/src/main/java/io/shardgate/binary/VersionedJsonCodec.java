package io.shardgate.binary;

import io.shardgate.error.ErrorCode;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Reads and writes a small record as {@code {"format": 1, "content": {…}}}, for data that an operator may want to read.
 * A field that an earlier release did not write reads as null or zero.
 *
 * @param subject names the record in error messages
 * @param version the version that is written, which is also the newest that is read
 */
public record VersionedJsonCodec<T>(String subject, int version, Class<T> type) {
    private static final JsonMapper JSON = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .build();

    public byte[] write(T content) {
        return JSON.writeValueAsBytes(
                JSON.createObjectNode().put("format", version).putPOJO("content", content));
    }

    public T read(byte[] bytes) {
        try {
            JsonNode document = JSON.readTree(bytes);
            FormatVersion.check(subject, document.required("format").asInt(), version);
            return JSON.treeToValue(document.required("content"), type);
        } catch (JacksonException unreadable) {
            throw ErrorCode.CORRUPTED_DATA.exception(
                    subject + " is damaged: " + unreadable.getOriginalMessage(), unreadable);
        }
    }
}

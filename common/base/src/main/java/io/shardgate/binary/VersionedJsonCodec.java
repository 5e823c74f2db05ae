package io.shardgate.binary;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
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
            throw damaged(unreadable);
        }
    }

    /** Writes records as the inside of a JSON array, to be put into a document that has the version. */
    public byte[] writeElements(List<T> elements) {
        byte[] array = JSON.writeValueAsBytes(elements);
        return Arrays.copyOfRange(array, 1, array.length - 1);
    }

    public List<T> readElements(byte[] bytes) {
        ByteBuffer array =
                ByteBuffer.allocate(bytes.length + 2).put((byte) '[').put(bytes).put((byte) ']');
        try {
            return JSON.readValue(array.array(), JSON.getTypeFactory().constructCollectionType(List.class, type));
        } catch (JacksonException unreadable) {
            throw damaged(unreadable);
        }
    }

    private ShardgateException damaged(JacksonException unreadable) {
        return ErrorCode.CORRUPTED_DATA.exception(
                subject + " is damaged: " + unreadable.getOriginalMessage(), unreadable);
    }
}

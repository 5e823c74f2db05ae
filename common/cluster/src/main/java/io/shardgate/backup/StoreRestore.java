package io.shardgate.backup;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * What a restore puts into one log.
 *
 * @param schemaVersion a version of the schema that has the restore's tables
 * @param replicated whether the shard's log is meant, or the replica's own
 * @param shiftMicros how much earlier the parts' commit times must be made, so that they lie in this cluster's past
 * @param marks as in {@link StoreSnapshot}
 */
public record StoreRestore(
        RestoreId id,
        long schemaVersion,
        boolean replicated,
        long shiftMicros,
        List<BackupFile> files,
        Map<UUID, Long> marks) {
    public static final VersionedJsonCodec<StoreRestore> FORMAT =
            new VersionedJsonCodec<>("A node's share of a restore", 1, StoreRestore.class);

    private static final int MAX_HEAD_BYTES = 1 << 20;

    public StoreRestore withFiles(List<BackupFile> others) {
        return new StoreRestore(id, schemaVersion, replicated, shiftMicros, others, marks);
    }

    /** Returns what precedes a file's content in its upload: a length of four bytes, and this record with only that file. */
    public byte[] headFor(BackupFile file) {
        byte[] json =
                FORMAT.write(new StoreRestore(id, schemaVersion, replicated, shiftMicros, List.of(file), Map.of()));
        return ByteBuffer.allocate(Integer.BYTES + json.length)
                .putInt(json.length)
                .put(json)
                .array();
    }

    public static StoreRestore readHead(InputStream upload) throws IOException {
        byte[] length = upload.readNBytes(Integer.BYTES);
        int bytes = length.length == Integer.BYTES ? ByteBuffer.wrap(length).getInt() : 0;
        StoreRestore head = bytes > 0 && bytes <= MAX_HEAD_BYTES ? FORMAT.read(upload.readNBytes(bytes)) : null;
        if (head == null || head.files() == null || head.files().size() != 1) {
            throw ErrorCode.CORRUPTED_DATA.exception("The upload does not begin with the description of one file");
        }
        return head;
    }
}

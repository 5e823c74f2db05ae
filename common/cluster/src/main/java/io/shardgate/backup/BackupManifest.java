package io.shardgate.backup;

import static java.util.Objects.requireNonNull;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.error.ErrorCode;
import io.shardgate.schema.DatabaseCopy;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Says what one backup of a database consists of. The component names are a stored format.
 *
 * @param cluster the ID of the cluster that it was taken from
 * @param database the tables with their IDs and histories
 * @param routing the weights by which the rows were placed, whose epochs are part of the block IDs
 * @param warnings what the backup leaves out although one might expect it
 * @param undelivered why acknowledged rows may be missing, if the backup was told to go on without them
 */
public record BackupManifest(
        UUID id,

        UUID cluster,
        Instant time,
        DatabaseCopy database,
        ShardRouting routing,
        List<StoreSnapshot> stores,
        List<TopicPosition> kafka,
        List<String> warnings,
        @Nullable String undelivered) {
    /** A manifest is held in memory. This is enough for over 150,000 parts. */
    public static final int MAX_BYTES = 64 << 20;

    private static final VersionedJsonCodec<BackupManifest> FORMAT =
            new VersionedJsonCodec<>("The backup's manifest", 1, BackupManifest.class);

    public BackupManifest {
        requireNonNull(id, "it has no ID");
        requireNonNull(database, "it has no database");
        requireNonNull(cluster, "it names no cluster");
        requireNonNull(time, "it has no time");

        requireNonNull(routing, "it has no routing");
        stores = List.copyOf(stores);
        kafka = List.copyOf(kafka);
        warnings = List.copyOf(warnings);
    }

    public static BackupManifest read(InputStream in) throws IOException {
        BackupManifest manifest = FORMAT.read(checked(in.readNBytes(MAX_BYTES + 1)));
        if (manifest == null) {
            throw ErrorCode.CORRUPTED_DATA.exception("The backup's manifest is empty");
        }
        return manifest;
    }

    /** Throws if the manifest is too large to be read again. */
    public byte[] encode() {
        return checked(FORMAT.write(this));
    }

    public List<BackupFile> files() {
        return stores.stream().flatMap(store -> store.files().stream()).toList();
    }

    private static byte[] checked(byte[] encoded) {
        if (encoded.length > MAX_BYTES) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "A backup's manifest may have " + (MAX_BYTES >> 20)
                            + " MiB, and this one has more. Merge the database's parts with OPTIMIZE, or give it fewer partitions");
        }
        return encoded;
    }
}

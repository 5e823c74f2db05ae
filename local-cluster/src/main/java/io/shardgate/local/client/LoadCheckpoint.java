package io.shardgate.local.client;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * How many rows of one file a table has acknowledged, kept until the load is complete. Tokens alone would not do: the
 * start of a long load leaves the dedup window before its end is sent.
 */
record LoadCheckpoint(Path file) {
    private static final VersionedJsonCodec<Long> DOCUMENT =
            new VersionedJsonCodec<>("The bookmark of a load", 1, Long.class);
    private static final VersionedJsonCodec<Place> IN_CHUNK =
            new VersionedJsonCodec<>("The bookmark of a chunk", 1, Place.class);

    /**
     * The first {@code rows} are loaded. Of the next {@code chunkRows}, only the first {@code partitions} partitions
     * are.
     */
    record Place(long rows, int chunkRows, int partitions) {
        static final Place START = after(0);

        static Place after(long rows) {
            return new Place(rows, 0, 0);
        }
    }

    static LoadCheckpoint of(Path folder, RemoteTable table, String digest) throws IOException {
        DurableFiles.createFolder(folder);
        return new LoadCheckpoint(
                folder.resolve(Digests.of(table.connection().url() + "\n" + table.name() + "\n" + digest) + ".json"));
    }

    Place read() throws IOException {
        long rows = Files.exists(file) ? DOCUMENT.read(Files.readAllBytes(file)) : 0;
        Place inChunk = Files.exists(chunkFile()) ? IN_CHUNK.read(Files.readAllBytes(chunkFile())) : Place.START;
        return inChunk.rows() == rows ? inChunk : Place.after(rows);
    }

    boolean exists() {
        return Files.exists(file) || Files.exists(chunkFile());
    }

    void moveTo(Place place) throws IOException {
        if (place.partitions() == 0) {
            DurableFiles.replace(file, DOCUMENT.write(place.rows()));
        } else {
            DurableFiles.replace(chunkFile(), IN_CHUNK.write(place));
        }
    }

    void remove() throws IOException {
        Files.deleteIfExists(chunkFile());
        Files.deleteIfExists(file);
    }

    /**
     * Holds the progress within one chunk. It is valid only if that chunk follows the rows that the main file counts.
     */
    private Path chunkFile() {
        return file.resolveSibling("chunk-" + file.getFileName());
    }
}

package io.shardgate.format;

import java.io.IOException;
import java.io.InputStream;

/**
 * How a reader gets at its data as a file. Parquet needs that, since its schema comes last.
 *
 * @param maxDecodedBytes how large the data may be without the file's own compression and encodings
 */
public record FileAccess(Opener opener, long maxDecodedBytes) {
    /** For data that is on the heap already, such as that in a statement's text. */
    public static final FileAccess IN_MEMORY =
            new FileAccess(stream -> SeekableInput.of(stream.readAllBytes()), 1L << 30);

    public interface Opener {
        /** Reads the stream to its end, and returns the same bytes. */
        SeekableInput open(InputStream stream) throws IOException;
    }
}

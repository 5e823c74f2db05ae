package io.shardgate.format;

import io.shardgate.settings.Settings;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.Field;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * The destination of a {@link BlockWriter}, with the result's columns and settings. Writers append to {@code buffer},
 * and call {@link #flushIfFull} to pass its contents on to the stream.
 */
public record FormatOutput(List<Field> fields, Settings settings, TextBuffer buffer, OutputStream stream) {
    private static final int FLUSH_BYTES = 64 << 10;

    public void flushIfFull() throws IOException {
        if (buffer.end() >= FLUSH_BYTES) {
            flush();
        }
    }

    public void flush() throws IOException {
        stream.write(buffer.bytes(), 0, buffer.end());
        buffer.clear();
    }
}

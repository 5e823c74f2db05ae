package io.shardgate.local.client;

import io.shardgate.concurrent.Deadline;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Counts the bytes of a backup or restore, from several threads. Output that is no terminal gets a line each minute. */
final class TransferProgress implements AutoCloseable {
    private static final Duration REDRAW_PERIOD = Duration.ofMillis(100);
    private static final Duration LINE_PERIOD = Duration.ofMinutes(1);

    private final ProgressBar bar;
    private final String activity;
    private final Set<String> warnings = new HashSet<>();
    private long doneBytes;
    private long totalBytes;
    private Deadline nextDraw = Deadline.after(Duration.ZERO);
    private Deadline nextLine = Deadline.after(LINE_PERIOD);

    TransferProgress(ProgressBar bar, String activity) {
        this.bar = bar;
        this.activity = activity;
    }

    static String sizeText(long bytes) {
        int unit = Math.min(4, (63 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10);
        return unit == 0
                ? bytes + " bytes"
                : String.format(
                        Locale.ROOT, "%.1f %siB", bytes / (double) (1L << (10 * unit)), "KMGT".charAt(unit - 1));
    }

    synchronized void begin(long done, long total) {
        doneBytes = done;
        totalBytes = total;
        add(0);
    }

    synchronized void add(long bytes) {
        doneBytes += bytes;
        if (nextDraw.hasPassed() || doneBytes == totalBytes) {
            nextDraw = Deadline.after(REDRAW_PERIOD);
            String amount = sizeText(doneBytes) + " of " + sizeText(totalBytes);
            bar.show(activity, doneBytes / (double) Math.max(1, totalBytes), amount);
            if (!bar.isDrawn() && nextLine.hasPassed()) {
                nextLine = Deadline.after(LINE_PERIOD);
                bar.note(activity + ": " + amount);
            }
        }
    }

    synchronized long doneBytes() {
        return doneBytes;
    }

    /** Returns a stream that counts what is read from this one. */
    InputStream counting(InputStream content) {
        return new FilterInputStream(content) {
            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                int count = super.read(buffer, offset, length);
                add(Math.max(0, count));
                return count;
            }
        };
    }

    synchronized void note(String text) {
        bar.note(text);
    }

    /** Prints those of the warnings that no earlier attempt has printed. */
    synchronized void warn(List<String> texts) {
        texts.stream().filter(warnings::add).forEach(text -> bar.note("Warning: " + text));
    }

    @Override
    public synchronized void close() {
        bar.close();
    }
}

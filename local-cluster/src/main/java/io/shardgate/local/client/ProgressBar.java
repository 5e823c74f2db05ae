package io.shardgate.local.client;

import java.io.PrintStream;
import java.util.Locale;

/** Shows progress as one line that is redrawn on a terminal. Output that is no terminal gets only the notes. */
final class ProgressBar implements AutoCloseable {
    private static final int WIDTH = 30;
    private static final String ERASE_LINE = "\r\033[K";

    private final PrintStream out;
    private final boolean isDrawn;

    ProgressBar(PrintStream out, boolean isDrawn) {
        this.out = out;
        this.isDrawn = isDrawn;
    }

    boolean isDrawn() {
        return isDrawn;
    }

    void show(String activity, SourceFile file, SourceFile.Chunk chunk) {
        show(
                activity,
                chunk.bytesRead() / (double) Math.max(1, file.bytes()),
                String.format(Locale.ROOT, "%,d rows", chunk.endRow()));
    }

    void show(String activity, double share, String amount) {
        if (isDrawn) {
            double done = Math.min(1, share);
            int filled = (int) (done * WIDTH);
            out.printf(
                    Locale.ROOT,
                    "%s%-8s [%s%s] %3.0f%%  %s",
                    ERASE_LINE,
                    activity,
                    "#".repeat(filled),
                    " ".repeat(WIDTH - filled),
                    100 * done,
                    amount);
            out.flush();
        }
    }

    void note(String text) {
        erase();
        out.println(text);
    }

    void erase() {
        out.print(isDrawn ? ERASE_LINE : "");
        out.flush();
    }

    @Override
    public void close() {
        erase();
    }
}

package io.shardgate.sql.parser;

import java.io.IOException;
import java.io.InputStream;

/** Streams the rows after {@code VALUES}, up to the semicolon that ends the statement. Comments become spaces. */
final class ValuesInputStream extends InputStream {
    private final LookaheadInputStream input;
    private final QuoteAndCommentTracker tracker = new QuoteAndCommentTracker();
    private boolean ended;

    ValuesInputStream(LookaheadInputStream input) {
        this.input = input;
    }

    @Override
    public int read() throws IOException {
        int next = ended ? -1 : input.read();
        if (next < 0) {
            tracker.finish();
            return -1;
        }
        QuoteAndCommentTracker.Region region = tracker.step(next, input.peek(0));
        if (region == QuoteAndCommentTracker.Region.CODE && next == ';') {
            ended = true;
            return -1;
        }
        return region == QuoteAndCommentTracker.Region.COMMENT && next != '\n' ? ' ' : next;
    }

    void skipRest() throws IOException {
        int next;
        do {
            next = read();
        } while (next >= 0);
    }

    /** Overrides the method of {@link InputStream}, which swallows an IOException that comes after the first byte. */
    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        for (int count = 0; count < length; count++) {
            int next = read();
            if (next < 0) {
                return count == 0 ? -1 : count;
            }
            into[offset + count] = (byte) next;
        }
        return length;
    }
}

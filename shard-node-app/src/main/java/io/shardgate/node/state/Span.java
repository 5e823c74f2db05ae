package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;

/** The times of a part's first and last commit, in microseconds. Each entry has a time of its own. */
public record Span(long first, long last) {
    public static Span at(long time) {
        return new Span(time, time);
    }

    public static Span read(ByteReader in) {
        return new Span(in.readCount(), in.readCount());
    }

    public void write(ByteWriter out) {
        out.writeCount(first);
        out.writeCount(last);
    }

    public boolean contains(long time) {
        return first <= time && time <= last;
    }

    public boolean covers(Span other) {
        return first <= other.first && other.last <= last;
    }
}

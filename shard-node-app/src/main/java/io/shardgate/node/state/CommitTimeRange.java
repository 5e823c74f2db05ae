package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;

/** An inclusive range of commit times, in microseconds. No two log entries have the same time. */
public record CommitTimeRange(long first, long last) {
    public static CommitTimeRange at(long time) {
        return new CommitTimeRange(time, time);
    }

    public static CommitTimeRange read(ByteReader in) {
        return new CommitTimeRange(in.readVarUInt(), in.readVarUInt());
    }

    public void write(ByteWriter out) {
        out.writeVarUInt(first);
        out.writeVarUInt(last);
    }

    public boolean contains(long time) {
        return first <= time && time <= last;
    }

    boolean covers(CommitTimeRange other) {
        return first <= other.first && other.last <= last;
    }
}

package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.dedup.RecordedId;
import java.util.List;

/** Picks a partition's block IDs from the commits within a span, but for those within the spans that are kept. */
public record Clearing(String partition, Span span, List<Span> kept) {
    public static Clearing ofAll(String partition) {
        return new Clearing(partition, new Span(0, Long.MAX_VALUE), List.of());
    }

    public boolean covers(RecordedId recorded) {
        return recorded.id().partition().equals(partition) && coversTime(recorded.time());
    }

    boolean coversTime(long time) {
        return span.contains(time) && kept.stream().noneMatch(each -> each.contains(time));
    }

    static Clearing read(ByteReader in) {
        return new Clearing(in.readString(), Span.read(in), in.readAll(() -> Span.read(in)));
    }

    void write(ByteWriter out) {
        out.writeString(partition);
        span.write(out);
        out.writeAll(kept, each -> each.write(out));
    }
}

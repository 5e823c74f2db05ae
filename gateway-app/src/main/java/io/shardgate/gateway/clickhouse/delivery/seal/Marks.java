package io.shardgate.gateway.clickhouse.delivery.seal;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.protocol.AppliedSequences;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** For each source, the numbers of the pieces that need not be sent to one table at one destination again. */
public final class Marks {
    /**
     * Every start of the gateway brings new sources. An old one matters only until its queue's cursor is on the disk,
     * which is long before this many others have been written to.
     */
    private static final int MAX_SOURCES = 256;

    /** The source that changed last is last. */
    private final Map<UUID, AppliedSequences> bySource = new LinkedHashMap<>();

    public boolean contains(UUID source, long number) {
        return bySource.getOrDefault(source, AppliedSequences.NONE).contains(number);
    }

    /** Adds the numbers {@code [from, to)}. */
    public void add(UUID source, long from, long to) {
        AppliedSequences before = bySource.remove(source);
        bySource.put(source, (before == null ? AppliedSequences.NONE : before).with(from, to));
        if (bySource.size() > MAX_SOURCES) {
            bySource.remove(bySource.keySet().iterator().next());
        }
    }

    public void add(Seal seal) {
        List<Seal.Member> members = seal.members();
        for (int start = 0, end = 1; start < members.size(); start = end++) {
            while (end < members.size()
                    && members.get(end).number() == members.get(end - 1).number() + 1) {
                end++;
            }
            add(seal.source(), members.get(start).number(), members.get(end - 1).number() + 1);
        }
    }

    void write(ByteWriter out) {
        out.writeList(bySource.entrySet(), mark -> {
            out.writeUuid(mark.getKey());
            mark.getValue().write(out);
        });
    }

    static Marks read(ByteReader in) {
        Marks marks = new Marks();
        in.readList(() -> Map.entry(in.readUuid(), AppliedSequences.read(in)))
                .forEach(mark -> marks.bySource.put(mark.getKey(), mark.getValue()));
        return marks;
    }
}

package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.dedup.RecordedBlockId;
import java.util.ArrayList;
import java.util.List;

/**
 * Says which block IDs a dedup window holds. The IDs are numbered as they are recorded, and are stored in each
 * replica's index. The state has only these bounds, so a snapshot stays small, and a replica can follow the log while
 * it is still fetching IDs.
 *
 * @param first the number of the oldest ID in the window
 * @param next the number that the next ID gets
 * @param cleared how many IDs between the two have been cleared, as far as they could be counted
 * @param schemaVersion the window has been trimmed to all the limits that its table had before this version
 * @param clears the filters that have cleared IDs which are still between the bounds
 */
public record DedupWindowBounds(long first, long next, long cleared, long schemaVersion, List<Clear> clears) {
    static final DedupWindowBounds EMPTY = holding(0);

    /** Clears the IDs that match a filter and were recorded before it, that is, whose numbers are {@code below}. */
    public record Clear(BlockIdFilter filter, long below) {}

    static DedupWindowBounds holding(long ids) {
        return new DedupWindowBounds(0, ids, 0, 0, List.of());
    }

    public long size() {
        return next - first - cleared;
    }

    public boolean holds(RecordedBlockId id) {
        return first <= id.number() && id.number() < next && !isCleared(id);
    }

    /** Returns the window without the IDs below a number. */
    public DedupWindowBounds from(long number, long stillCleared, long version) {
        List<Clear> remaining = clears.isEmpty()
                ? clears
                : clears.stream().filter(each -> each.below() > number).toList();
        return new DedupWindowBounds(number, next, remaining.isEmpty() ? 0 : stillCleared, version, remaining);
    }

    public DedupWindowBounds plus(int ids) {
        return new DedupWindowBounds(first, next + ids, cleared, schemaVersion, clears);
    }

    DedupWindowBounds without(BlockIdFilter filter, long ids) {
        List<Clear> more = new ArrayList<>(clears);
        more.add(new Clear(filter, next));
        return new DedupWindowBounds(first, next, cleared + ids, schemaVersion, more);
    }

    static DedupWindowBounds read(ByteReader in) {
        return new DedupWindowBounds(
                in.readVarUInt(),
                in.readVarUInt(),
                in.readVarUInt(),
                in.readVarUInt(),
                in.readList(() -> new Clear(BlockIdFilter.read(in), in.readVarUInt())));
    }

    void write(ByteWriter out) {
        out.writeVarUInt(first);
        out.writeVarUInt(next);
        out.writeVarUInt(cleared);
        out.writeVarUInt(schemaVersion);
        out.writeList(clears, each -> {
            each.filter().write(out);
            out.writeVarUInt(each.below());
        });
    }

    private boolean isCleared(RecordedBlockId id) {
        for (Clear each : clears) {
            if (id.number() < each.below() && each.filter().matches(id)) {
                return true;
            }
        }
        return false;
    }
}

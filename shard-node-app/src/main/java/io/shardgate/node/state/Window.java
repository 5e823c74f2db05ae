package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.dedup.RecordedId;
import java.util.ArrayList;
import java.util.List;

/**
 * Which block IDs a dedup window holds. They are numbered as they are recorded, and lie in each replica's index. The state
 * has only these bounds, so a snapshot stays small, and a replica can follow the log while it still fetches IDs.
 *
 * @param first the number of the oldest ID that counts
 * @param next the number that the next ID gets
 * @param cleared how many IDs between the two no longer count, because a clearing covers them, as far as they were counted
 * @param schemaVersion the window has been trimmed to all the limits that its table had before this version
 */
public record Window(long first, long next, long cleared, long schemaVersion, List<Cleared> clearings) {
    static final Window EMPTY = holding(0);

    /** @param below the clearing covers no later ID */
    public record Cleared(Clearing clearing, long below) {}

    static Window holding(long ids) {
        return new Window(0, ids, 0, 0, List.of());
    }

    public long size() {
        return next - first - cleared;
    }

    public boolean holds(RecordedId id) {
        return first <= id.number() && id.number() < next && !isCleared(id);
    }

    /** The window without its IDs below a number. */
    public Window from(long number, long stillCleared, long version) {
        List<Cleared> remaining = clearings.isEmpty()
                ? clearings
                : clearings.stream().filter(each -> each.below() > number).toList();
        return new Window(number, next, remaining.isEmpty() ? 0 : stillCleared, version, remaining);
    }

    public Window plus(int ids) {
        return new Window(first, next + ids, cleared, schemaVersion, clearings);
    }

    Window without(Clearing clearing, long ids) {
        List<Cleared> more = new ArrayList<>(clearings);
        more.add(new Cleared(clearing, next));
        return new Window(first, next, cleared + ids, schemaVersion, more);
    }

    static Window read(ByteReader in) {
        return new Window(
                in.readCount(),
                in.readCount(),
                in.readCount(),
                in.readCount(),
                in.readAll(() -> new Cleared(Clearing.read(in), in.readCount())));
    }

    void write(ByteWriter out) {
        out.writeCount(first);
        out.writeCount(next);
        out.writeCount(cleared);
        out.writeCount(schemaVersion);
        out.writeAll(clearings, each -> {
            each.clearing().write(out);
            out.writeCount(each.below());
        });
    }

    private boolean isCleared(RecordedId id) {
        for (Cleared each : clearings) {
            if (id.number() < each.below() && each.clearing().covers(id)) {
                return true;
            }
        }
        return false;
    }
}

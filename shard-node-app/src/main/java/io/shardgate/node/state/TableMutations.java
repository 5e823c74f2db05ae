package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The mutations of one table. They run one at a time, in the order in which they began, and the first open one is the
 * <i>current</i> one.
 *
 * <ul>
 *   <li>The current mutation goes through the parts that it covers. Each is either found <i>unchanged</i>, or rewritten
 *       into a <i>staged</i> part, which the replicas hold but no query reads.
 *   <li>One entry ends it. That swaps in all its staged parts, or discards them if it was killed.
 *   <li>A covered part may be merged, expired or dropped meanwhile. What was staged for it is then never used, and any
 *       part that took its place is still to do. That is safe because no merge crosses the time of an open mutation.
 * </ul>
 */
public final class TableMutations {
    /** So many ended mutations are remembered, which is also what keeps a repeated request from beginning one again. */
    private static final int HISTORY = 100;

    private final List<Mutation> open = new ArrayList<>();
    private final Map<String, byte[]> requests = new LinkedHashMap<>();
    private final List<Mutation> ended = new ArrayList<>();
    private final Set<PartName> unchanged = new LinkedHashSet<>();

    /** The rewritten form of each part. It is empty if no row is left. */
    private final Map<PartName, Optional<Part>> staged = new LinkedHashMap<>();

    private long mutatedUntil;
    private long mutatedAtPosition;
    private int quorum = 1;

    public boolean isOpen() {
        return !open.isEmpty();
    }

    public List<Mutation> open() {
        return List.copyOf(open);
    }

    public Optional<Mutation> current() {
        return open.stream().findFirst();
    }

    /** Returns the remembered mutations and then the open ones. */
    public List<Mutation> all() {
        return Stream.concat(ended.stream(), open.stream()).toList();
    }

    public Optional<Mutation> find(String id) {
        return all().stream().filter(mutation -> mutation.id().equals(id)).findFirst();
    }

    /** Returns what an open mutation is to do, as {@link MutationChange.Begin} gave it. */
    public Optional<byte[]> request(String id) {
        return Optional.ofNullable(requests.get(id));
    }

    public List<Part> stagedParts() {
        return staged.values().stream().flatMap(Optional::stream).toList();
    }

    /** Returns the staged part for an active or detached one. */
    public Optional<Part> stagedFor(Part part) {
        return staged.getOrDefault(part.name(), Optional.empty());
    }

    /** Whether the current mutation has found that it leaves the part as it is. */
    public boolean isUnchanged(Part part) {
        return unchanged.contains(part.name());
    }

    /** Whether an open mutation has yet to deal with the part. */
    public boolean isToDo(Mutation mutation, Part part) {
        return mutation.covers(part)
                && !(mutation.id().equals(open.get(0).id())
                        && (unchanged.contains(part.name()) || staged.containsKey(part.name())));
    }

    /**
     * Whether a merge or an expiry under this schema must leave the part alone. It would throw away the work of a mutation,
     * or could lose a dropped column that a mutation still reads.
     */
    public boolean holds(Part part, long schemaVersion) {
        return staged.containsKey(part.name())
                || open.stream().anyMatch(each -> each.covers(part) && each.schemaVersion() < schemaVersion);
    }

    /** Cuts a partition's parts, oldest first, into the runs within which merges may go on. */
    public List<List<Part>> mergeableRuns(List<Part> parts, long schemaVersion) {
        if (open.isEmpty()) {
            return List.of(parts);
        }
        List<List<Part>> runs = new ArrayList<>();
        long previous = -1;
        for (Part part : parts) {
            long covering = holds(part, schemaVersion)
                    ? -1
                    : open.stream().filter(each -> each.covers(part)).count();
            if (covering >= 0) {
                if (covering != previous) {
                    runs.add(new ArrayList<>());
                }
                runs.get(runs.size() - 1).add(part);
            }
            previous = covering;
        }
        return runs;
    }

    /** Returns the time of the last mutation that was completed, or 0. */
    public long mutatedUntil() {
        return mutatedUntil;
    }

    /**
     * Whether a part that a replica listed at this position of the log may hold rows that have been deleted or changed
     * since. Such a part must not stand in for another.
     */
    public boolean hasSuperseded(Part part, long listedAtPosition) {
        return listedAtPosition < mutatedAtPosition && part.commitTimes().first() <= mutatedUntil;
    }

    /** Returns the highest {@code insert_quorum} that the table's rows were stored with. Its mutations keep to it. */
    public int quorum() {
        return quorum;
    }

    void raiseQuorum(int copies) {
        quorum = Math.max(quorum, copies);
    }

    void begin(Mutation mutation, byte[] request) {
        open.add(mutation);
        requests.put(mutation.id(), request);
    }

    void markUnchanged(List<PartName> parts) {
        unchanged.addAll(parts);
        fail(null);
    }

    void stage(PartName input, Optional<Part> output, PartListener listener) {
        staged.getOrDefault(input, Optional.empty()).ifPresent(listener::discarded);
        staged.put(input, output);
        output.ifPresent(listener::added);
        fail(null);
    }

    void fail(Mutation.@Nullable Failure failure) {
        open.set(0, open.get(0).withFailure(failure));
    }

    void complete(UUID id, TableState table, long position, PartListener listener) {
        staged.forEach((name, output) -> {
            Part input = table.find(name).orElse(null);
            if (input == null) {
                output.ifPresent(listener::discarded);
            } else {
                output.ifPresentOrElse(part -> table.replace(name, part), () -> table.remove(name));
                listener.removed(input);
            }
        });
        Mutation done = open.get(0);
        mutatedUntil = done.time();
        mutatedAtPosition = position;
        listener.mutated(id, mutatedUntil);
        end(done.ended(Mutation.Status.DONE, done.commands()));
    }

    /** A mutation that is done stays done. One that is unknown is remembered, since its request may still come. */
    void kill(String id, PartListener listener) {
        Mutation mutation = find(id).orElse(new Mutation(id, List.of(), 0, 0, Mutation.Status.KILLED, null));
        if (current().filter(mutation::equals).isPresent()) {
            stagedParts().forEach(listener::discarded);
        }
        ended.remove(mutation);
        end(mutation.ended(
                mutation.status() == Mutation.Status.DONE ? Mutation.Status.DONE : Mutation.Status.KILLED, List.of()));
    }

    private void end(Mutation mutation) {
        if (isOpen() && open.get(0).id().equals(mutation.id())) {
            unchanged.clear();
            staged.clear();
        }
        open.removeIf(each -> each.id().equals(mutation.id()));
        requests.remove(mutation.id());
        ended.add(mutation);
        if (ended.size() > HISTORY) {
            ended.remove(0);
        }
    }

    void write(ByteWriter out) {
        out.writeList(open, mutation -> mutation.write(out));
        out.writeMap(requests, out::writeString, out::writeBytes);
        out.writeList(ended, mutation -> mutation.write(out));
        out.writeList(unchanged, name -> name.write(out));
        out.writeMap(
                staged,
                name -> name.write(out),
                output -> out.writeOptional(output.orElse(null), part -> part.write(out)));
        out.writeVarUInt(mutatedUntil);
        out.writeVarUInt(mutatedAtPosition);
        out.writeVarUInt(quorum);
    }

    void read(ByteReader in) {
        open.addAll(in.readList(() -> Mutation.read(in)));
        requests.putAll(in.readMap(in::readString, in::readBytes));
        ended.addAll(in.readList(() -> Mutation.read(in)));
        unchanged.addAll(in.readList(() -> PartName.read(in)));
        staged.putAll(
                in.readMap(() -> PartName.read(in), () -> Optional.ofNullable(in.readOptional(() -> Part.read(in)))));
        mutatedUntil = in.readVarUInt();
        mutatedAtPosition = in.readVarUInt();
        quorum = (int) in.readVarUInt();
    }
}

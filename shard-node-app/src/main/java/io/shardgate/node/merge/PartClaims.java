package io.shardgate.node.merge;

import static java.util.stream.Collectors.toCollection;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.part.LocalParts;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Keeps two jobs of this replica from working on the same part, and a part that fails from holding up the others. */
final class PartClaims {
    private static final Duration FAILURE_BACKOFF = Duration.ofSeconds(30);

    private final LocalParts localParts;
    private final Set<PartName> claimed = new HashSet<>();
    private final Map<PartName, Deadline> backoffs = new HashMap<>();

    PartClaims(LocalParts localParts) {
        this.localParts = localParts;
    }

    /** Returns a test for the parts that a background job can use now. It does not see later changes. */
    Predicate<Part> available() {
        Set<PartName> taken = localParts.missing().stream().map(Part::name).collect(toCollection(HashSet::new));
        synchronized (this) {
            backoffs.values().removeIf(Deadline::hasPassed);
            taken.addAll(backoffs.keySet());
            taken.addAll(claimed);
        }
        return part -> !taken.contains(part.name());
    }

    synchronized boolean tryClaim(List<Part> parts) {
        boolean areFree = areFree(parts);
        if (areFree) {
            parts.forEach(part -> claimed.add(part.name()));
        }
        return areFree;
    }

    synchronized void claim(List<Part> parts, Deadline deadline) {
        await(deadline, () -> areFree(parts));
        tryClaim(parts);
    }

    synchronized void release(List<Part> parts) {
        parts.forEach(part -> claimed.remove(part.name()));
        notifyAll();
    }

    synchronized void backOff(List<Part> parts) {
        parts.forEach(part -> backoffs.put(part.name(), Deadline.after(FAILURE_BACKOFF)));
    }

    synchronized void awaitNoneOf(Set<UUID> tables, Deadline deadline) {
        await(deadline, () -> claimed.stream().noneMatch(part -> tables.contains(part.table())));
    }

    private boolean areFree(List<Part> parts) {
        return parts.stream().noneMatch(part -> claimed.contains(part.name()));
    }

    private void await(Deadline deadline, BooleanSupplier areReleased) {
        if (!deadline.await(this, areReleased)) {
            throw ErrorCode.TIMEOUT_EXCEEDED.exception(
                    "A background merge has held these parts for " + MergeControl.TIMEOUT.toMinutes() + " minutes");
        }
    }
}

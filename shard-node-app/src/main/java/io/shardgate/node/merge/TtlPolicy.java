package io.shardgate.node.merge;

import io.shardgate.collapse.CollapseRule;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.TtlBounds;
import io.shardgate.schema.LocalTable;
import io.shardgate.settings.TableSettings;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Chooses what to drop and what to rewrite for a table's TTL, from its parts' bounds alone.
 *
 * <p>If the engine collapses rows, a part cannot expire alone. Its expired row may be the latest version of a key, one
 * term of a sum, or the state that a later row cancels. So a partition's parts then expire as one <i>group</i>, which is
 * collapsed first. Only a partition that no merge could make one part of has several groups, and they go oldest first.
 */
final class TtlPolicy {
    private final LocalTable table;
    private final Instant now;
    private final boolean collapses;
    private final boolean onlyDrops;

    TtlPolicy(LocalTable table, Instant now) {
        this.table = table;
        this.now = now;
        collapses = table.collapse() != CollapseRule.NONE;
        onlyDrops = table.settings().get(TableSettings.TTL_ONLY_DROP_PARTS);
    }

    /**
     * Returns the parts that can be dropped unread.
     *
     * @param parts all parts of one partition, oldest first
     */
    List<Part> toDrop(List<Part> parts, Predicate<Part> isFree) {
        Predicate<List<Part>> hasExpired = group -> group.stream()
                .allMatch(isFree.and(part ->
                        bounds(part).filter(known -> known.due().areAllDue(now)).isPresent()));
        Stream<List<Part>> groups = groupsOf(parts).stream();
        return (collapses ? groups.takeWhile(hasExpired) : groups.filter(hasExpired))
                .flatMap(List::stream)
                .toList();
    }

    /** Returns the adjacent parts to merge into one part without the expired rows, or an empty list. */
    List<Part> toRewrite(List<Part> parts, Predicate<Part> isFree) {
        if (onlyDrops) {
            return List.of();
        }
        Predicate<List<Part>> isReady = group -> group.stream().allMatch(isFree.and(this::hasRested));
        return groupsOf(parts).stream()
                .filter(group -> group.stream().anyMatch(this::isDue))
                .limit(collapses ? 1 : Long.MAX_VALUE)
                .filter(isReady)
                .findFirst()
                .orElse(List.of());
    }

    private boolean isDue(Part part) {
        return bounds(part).filter(known -> known.due().isAnyDue(now)).isPresent();
    }

    private boolean hasRested(Part part) {
        long timeout = table.settings().get(TableSettings.TTL_TIMEOUT);
        return bounds(part)
                .filter(known -> known.lastRewrite() == 0 || now.getEpochSecond() - known.lastRewrite() >= timeout)
                .isPresent();
    }

    private Optional<TtlBounds> bounds(Part part) {
        return TtlBounds.of(part, table.ttl());
    }

    private List<List<Part>> groupsOf(List<Part> parts) {
        if (!collapses || onlyDrops) {
            return parts.stream().map(List::of).toList();
        }
        long maxBytes = MergePolicy.maxPartBytes(table.columns().fields().size());
        List<List<Part>> groups = new ArrayList<>();
        for (List<Part> run : EpochRuns.of(table, parts)) {
            int from = 0;
            long bytes = 0;
            for (int i = 0; i < run.size(); i++) {
                bytes += run.get(i).bytes();
                if (bytes > maxBytes && i > from) {
                    groups.add(run.subList(from, i));
                    from = i;
                    bytes = run.get(i).bytes();
                }
            }
            groups.add(run.subList(from, run.size()));
        }
        return groups;
    }
}

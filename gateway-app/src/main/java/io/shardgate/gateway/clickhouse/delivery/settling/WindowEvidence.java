package io.shardgate.gateway.clickhouse.delivery.settling;

import io.shardgate.client.NoResponseException;
import io.shardgate.cluster.Replica;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.LongUnaryOperator;

/** Decides from what a server shows whether an ID that was logged after a baseline would still be in its window. */
final class WindowEvidence {
    /** How far Keeper's clock may be behind a server's. */
    private static final Duration CLOCK_SKEW = Duration.ofSeconds(5);

    private final ShardServers servers;
    private final Replica replica;
    private final Baseline baseline;

    WindowEvidence(ShardServers servers, Replica replica, Baseline baseline) {
        this.servers = servers;
        this.replica = replica;
        this.baseline = baseline;
    }

    /** Returns why a resend is not safe. It leaves a quarter of each window for what others write meanwhile. */
    Optional<String> doubtBeforeResend(List<DedupLog> logs) throws NoResponseException, ClickHouseException {
        return doubt(logs, window -> window - window / 4);
    }

    /**
     * Returns why a resend that ClickHouse has confirmed may not have left the rows stored once.
     *
     * @param before the logs before the first resend
     */
    Optional<String> doubtAfterResend(List<DedupLog> before, ShardServers.Observation after)
            throws NoResponseException, ClickHouseException {
        return doubt(after.logs(), window -> window)
                .map(why -> "they were sent again and may now be stored twice, because " + why)
                .or(() -> hasRestarted(after) ? falseDuplicate(before, after.logs()) : Optional.empty());
    }

    /**
     * Whether the server has restarted since the baseline, and none of the tables has got a part. A part from after the
     * restart may have the baseline's own number, if the part that had it was dropped.
     */
    boolean showsCrashBeforeAnyPart(ShardServers.Observation seen) {
        return hasRestarted(seen)
                && seen.logs().stream()
                        .allMatch(log -> !log.isReplicated()
                                && log.lastBlockBeforeStart() >= log.lastBlock()
                                && Baseline.Position.of(log).equals(baseline.positionOf(log)));
    }

    /** Whether the server has the very logs of the baseline, and no others that only it keeps. */
    boolean sharesLogs(List<DedupLog> logs) {
        List<Baseline.Position> now = logs.stream().map(Baseline.Position::of).toList();
        return now.stream().allMatch(Baseline.Position::isReplicated)
                && now.stream()
                        .map(Baseline.Position::identity)
                        .toList()
                        .containsAll(baseline.positions().stream()
                                .map(Baseline.Position::identity)
                                .toList());
    }

    private Optional<String> doubt(List<DedupLog> logs, LongUnaryOperator usable)
            throws NoResponseException, ClickHouseException {
        for (DedupLog log : logs) {
            Baseline.Position now = Baseline.Position.of(log);
            Baseline.Position then = baseline.positionOf(log);
            long window = Math.min(then.window(), now.window());
            if (then.identity() != now.identity()) {
                return Optional.of(log.table() + " has been replaced by another table of that name");
            }
            if (window == 0) {
                return Optional.of(log.table() + " has no dedup window");
            }
            Optional<String> doubt =
                    log.isReplicated() ? doubtInKeeper(log, window, usable) : doubtInParts(log, then, window, usable);
            if (doubt.isPresent()) {
                return doubt;
            }
        }
        return Optional.empty();
    }

    private static Optional<String> doubtInParts(
            DedupLog log, Baseline.Position then, long window, LongUnaryOperator usable) {
        // Once a table's newest parts are dropped, a restart makes it use their numbers again.
        long advance = log.lastBlock() < then.lastBlock() ? log.lastBlock() : log.lastBlock() - then.lastBlock();
        return advance <= usable.applyAsLong(window) ? Optional.empty() : movedOn(log, advance, window);
    }

    /** IDs leave oldest first. So ours is there if an older one is, or if neither limit can have reached it. */
    private Optional<String> doubtInKeeper(DedupLog log, long window, LongUnaryOperator usable)
            throws NoResponseException, ClickHouseException {
        Instant since = baseline.time().minus(CLOCK_SKEW);
        for (ShardServers.KeeperIds ids : servers.keeperIds(replica, log, since)) {
            if (ids.oldest().isBefore(since)) {
                continue;
            }
            // A full window looks the same however many IDs have left it.
            if (ids.recent() >= usable.applyAsLong(window)) {
                return movedOn(log, ids.recent(), window);
            }
            long seconds = Duration.between(since, ids.newest()).toSeconds();
            if (seconds >= usable.applyAsLong(log.windowSeconds())) {
                return Optional.of(log.table() + " has taken inserts for " + seconds + " s since, and its dedup window"
                        + " lasts " + log.windowSeconds() + " s");
            }
        }
        return Optional.empty();
    }

    /**
     * A plain table logs an ID just before it renames the part, so after a crash between the two it takes the resend
     * for a duplicate. Then neither attempt has added a part, which shows unless another writer added one meanwhile.
     */
    private Optional<String> falseDuplicate(List<DedupLog> before, List<DedupLog> after) {
        return after.stream()
                .filter(log -> !log.isReplicated())
                .filter(log ->
                        log.lastBlockBeforeStart() <= baseline.positionOf(log).lastBlock())
                .filter(log -> before.stream()
                        .anyMatch(then -> then.table().equals(log.table()) && log.lastBlock() <= then.lastBlock()))
                .map(log -> "the server restarted during the insert, and neither that nor its resend has added a part"
                        + " to " + log.table() + ", which may have taken the resend for a duplicate")
                .findFirst();
    }

    /** A server gives its start to within a second. */
    private boolean hasRestarted(ShardServers.Observation seen) {
        return !seen.startedAt().isBefore(baseline.time().minusSeconds(1));
    }

    private static Optional<String> movedOn(DedupLog log, long blocks, long window) {
        return Optional.of(
                log.table() + " has taken " + blocks + " blocks since, and its dedup window holds " + window);
    }
}

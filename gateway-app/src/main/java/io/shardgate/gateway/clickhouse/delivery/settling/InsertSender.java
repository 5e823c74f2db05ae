package io.shardgate.gateway.clickhouse.delivery.settling;

import io.shardgate.client.NoResponseException;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.client.InsertRequest;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.ReplicaBreakers;
import io.shardgate.settings.InsertSettings;
import io.shardgate.sql.ast.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends the inserts of one writer to one table at one destination, one at a time. It keeps nothing on disk.
 *
 * <p>The caller takes a {@link #baseline}, records it durably together with the insert, and calls {@link #send} once.
 * Whenever that insert may have been sent before, by this process or another, it calls {@link #resend}. The insert's
 * query ID is its token, and its statement and body must be the same each time.
 */
public final class InsertSender {
    private static final Duration MAX_BASELINE_AGE = ShardServers.SESSION_TIMEOUT.dividedBy(3);

    private final Destination destination;
    private final TableName table;
    private final ShardServers servers;
    private final ClusterView cluster;
    private final ReplicaBreakers breakers;

    private @Nullable Baseline latest;
    private Deadline latestExpiry = Deadline.after(Duration.ZERO);
    private String lastToRefuse = "";

    // The insert that was resent last, and the logs before its first resend.
    private String resentToken = "";
    private List<DedupLog> logsBeforeResend = List.of();

    /** Makes the senders, which share the servers and their circuit breakers. */
    public record Factory(ShardServers servers, ClusterView cluster, ReplicaBreakers breakers) {
        public InsertSender to(Destination destination, TableName table) {
            return new InsertSender(destination, table, this);
        }
    }

    private InsertSender(Destination destination, TableName table, Factory shared) {
        this.destination = destination;
        this.table = table;
        servers = shared.servers();
        cluster = shared.cluster();
        breakers = shared.breakers();
    }

    /** Returns the replica that will probably get the next insert. It throws as {@link #baseline} does. */
    public Replica nextReplica() {
        Baseline known = latest == null || latestExpiry.hasPassed() ? baseline() : latest;
        return replicaOf(known).orElseThrow(() -> {
            latest = null;
            return noReplica();
        });
    }

    /**
     * Returns a baseline for the next insert, which also chooses its replica. If no replica answers, this throws a
     * transient failure.
     *
     * <p>For Replicated tables one query serves many inserts. A plain table needs one for each, since only the block
     * numbers from just before an insert can show whether a crash has lost its part.
     */
    public Baseline baseline() {
        Baseline last = latest;
        if (last != null && last.isReplicated() && !latestExpiry.hasPassed()) {
            return last;
        }
        latest = null;
        List<ShardgateException> failures = new ArrayList<>();
        List<Replica> replicas = new ArrayList<>(replicas());
        replicas.sort(Comparator.comparing(replica -> replica.name().equals(lastToRefuse)));
        breakers.tryInTurn(replicas, () -> latest == null, replica -> {
            try {
                latest = observe(replica, last);
            } catch (NoResponseException noAnswer) {
                failures.add(noAnswer.toShardgateException());
            } catch (ClickHouseException error) {
                failures.add(InsertErrors.transientReason(error));
            }
            return latest != null;
        });
        if (latest == null) {
            throw failures.isEmpty() ? noReplica() : failures.get(0);
        }
        return latest;
    }

    /** Makes the first attempt, on the baseline's replica. */
    public Settlement send(InsertRequest request, Baseline baseline) {
        Settlement settlement = replicaOf(baseline)
                .map(replica -> firstAttempt(replica, request, baseline))
                .orElseGet(() -> new Settlement.NotWritten(noReplica()));
        if (!(settlement instanceof Settlement.Stored || settlement instanceof Settlement.RowsRefused)) {
            // The session may still carry this attempt, so no other insert may keep it open.
            latest = null;
            lastToRefuse = baseline.replica();
        }
        return settlement;
    }

    /**
     * Makes another attempt if the windows allow it. It goes to another replica only if that shares every dedup log
     * with the first. The result is never one of those that say that nothing was written.
     */
    public Settlement resend(InsertRequest request, Baseline baseline) {
        return resend(request, baseline, false);
    }

    /**
     * As {@link #resend}, for a caller that can seal the rows anew. The result is {@link Settlement.NotWritten} if the
     * server crashed before it had a part of them. It may have logged their ID, so only another token is sure to pass.
     */
    public Settlement resendUnlessUnwritten(InsertRequest request, Baseline baseline) {
        return resend(request, baseline, true);
    }

    private Settlement resend(InsertRequest request, Baseline baseline, boolean canSealAnew) {
        latest = null;
        List<Replica> replicas = baseline.isReplicated()
                ? replicas()
                : replicaOf(baseline).stream().toList();
        if (replicas.isEmpty()) {
            return inDoubt("their replica " + baseline.replica() + " has left the cluster");
        }
        List<Settlement> results = new ArrayList<>();
        BooleanSupplier isUnsettled = () -> results.stream().allMatch(Settlement.Unsettled.class::isInstance);
        breakers.tryInTurn(replicas, isUnsettled, replica -> {
            results.add(anotherAttempt(replica, request, baseline, canSealAnew));
            return !isUnsettled.getAsBoolean();
        });
        return results.get(isUnsettled.getAsBoolean() ? 0 : results.size() - 1);
    }

    private Optional<Replica> replicaOf(Baseline baseline) {
        return replicas().stream()
                .filter(replica -> replica.name().equals(baseline.replica()))
                .findAny();
    }

    private List<Replica> replicas() {
        return cluster.preferredReplicas(destination.shard()).stream()
                .filter(destination::includes)
                .toList();
    }

    private Baseline observe(Replica replica, @Nullable Baseline last) throws NoResponseException, ClickHouseException {
        // A session that has carried only answered attempts can serve again, which leaves the server fewer to keep.
        long session = last == null ? TimeAndRandom.current().random().nextLong() : last.session();
        Deadline expiry = Deadline.after(MAX_BASELINE_AGE);
        ShardServers.Observation seen = servers.observeBlocks(replica, table, session);
        latestExpiry = expiry;
        return new Baseline(
                destination,
                table,
                replica.name(),
                session,
                seen.time(),
                seen.logs().stream().map(Baseline.Position::of).toList());
    }

    private Settlement firstAttempt(Replica replica, InsertRequest request, Baseline baseline) {
        try {
            servers.insert(replica, request, baseline.session());
            return new Settlement.Stored(replica, true);
        } catch (NoResponseException noAnswer) {
            return noAnswer.kind() == NoResponseException.Kind.UNREACHABLE
                    ? new Settlement.NotWritten(noAnswer.toShardgateException())
                    : new Settlement.Unsettled(noAnswer.toShardgateException());
        } catch (ClickHouseException error) {
            return InsertErrors.ofFirstAttempt(error);
        }
    }

    private Settlement anotherAttempt(Replica replica, InsertRequest request, Baseline baseline, boolean canSealAnew) {
        WindowEvidence evidence = new WindowEvidence(servers, replica, baseline);
        try {
            ShardServers.Observation seen =
                    servers.observe(replica, table, baseline.session(), ShardServers.Session.OPEN);
            List<DedupLog> logs = seen.logs();
            if (!replica.name().equals(baseline.replica()) && !evidence.sharesLogs(logs)) {
                return new Settlement.Unsettled(ErrorCode.NETWORK_ERROR.exception("The rows may be stored on "
                        + baseline.replica() + ", and " + replica.name() + " does not share its dedup windows"));
            }
            if (canSealAnew && evidence.showsCrashBeforeAnyPart(seen)) {
                ShardgateException reason = ErrorCode.NETWORK_ERROR.exception(replica + " has restarted");
                return evidence.showsCrashBeforeAnyPart(closeSession(replica, baseline))
                        ? new Settlement.NotWritten(reason)
                        : new Settlement.Unsettled(reason);
            }
            Optional<String> doubt = evidence.doubtBeforeResend(logs);
            if (doubt.isPresent()) {
                // Closing the session keeps a late attempt from changing what an operator is going to find.
                closeSession(replica, baseline);
                return servers.hasLoggedSuccess(replica, request.queryId(), baseline.time())
                        ? new Settlement.Stored(replica, false)
                        : inDoubt(doubt.get());
            }
            if (!resentToken.equals(request.queryId())) {
                resentToken = request.queryId();
                logsBeforeResend = logs;
            }
            try {
                insertAgain(replica, request, baseline, logs);
            } catch (ClickHouseException error) {
                Settlement failure = InsertErrors.ofPossibleWrite(error);
                if (failure instanceof Settlement.Incomplete) {
                    closeSession(replica, baseline);
                }
                return failure;
            }
            doubt = evidence.doubtAfterResend(logsBeforeResend, closeSession(replica, baseline));
            return doubt.isPresent() ? inDoubt(doubt.get()) : new Settlement.Stored(replica, true);
        } catch (NoResponseException noAnswer) {
            return new Settlement.Unsettled(noAnswer.toShardgateException());
        } catch (ClickHouseException noEvidence) {
            return new Settlement.Unsettled(InsertErrors.transientReason(noEvidence));
        }
    }

    /**
     * Inserts that each keep to the limit on partitions may exceed it together in a view's target. The table has their
     * rows by then, so they cannot be split. The limit gives way instead, which changes no block's ID.
     */
    private void insertAgain(Replica replica, InsertRequest request, Baseline baseline, List<DedupLog> logs)
            throws NoResponseException, ClickHouseException {
        try {
            servers.insert(replica, request, baseline.session());
        } catch (ClickHouseException error) {
            long limit = logs.stream().mapToLong(DedupLog::window).min().orElse(0) / 2;
            String setting = InsertSettings.MAX_PARTITIONS.name();
            // Under a lower limit the table itself might refuse rows that it already has.
            if (!InsertErrors.exceedsPartitionLimitInView(error)
                    || limit <= Long.parseLong(request.settings().getOrDefault(setting, "0"))) {
                throw error;
            }
            servers.insert(replica, request.withSetting(setting, Long.toString(limit)), baseline.session());
        }
    }

    private ShardServers.Observation closeSession(Replica replica, Baseline baseline)
            throws NoResponseException, ClickHouseException {
        return servers.observe(replica, table, baseline.session(), ShardServers.Session.CLOSED);
    }

    private Settlement inDoubt(String why) {
        return new Settlement.InDoubt(ErrorCode.UNKNOWN_STATUS_OF_INSERT.exception(
                "Rows for " + table + " on shard " + destination.shard() + " are in doubt: " + why));
    }

    private ShardgateException noReplica() {
        return ErrorCode.NETWORK_ERROR.exception("Shard " + destination.shard() + " has no replica"
                + (destination.replica().isEmpty() ? "" : " " + destination.replica()));
    }
}

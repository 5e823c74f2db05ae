package io.shardgate.gateway.coordination;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.membership.DrainRequest;
import io.shardgate.cluster.membership.DrainRequests;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.delivery.admin.QueueDrainer;
import io.shardgate.gateway.routing.EpochTracker;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.Watcher;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches the cluster's {@link DrainRequest}s, has this gateway deliver what each asks for, and writes its answer. The
 * requests run side by side, so that one table's long queue does not hold up a statement on another.
 */
public final class DrainResponder implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DrainResponder.class);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(1);
    private static final Duration INSERT_TIMEOUT = Duration.ofSeconds(60);

    /** All gateways' answers share one znode, so each is kept short. */
    private static final int MAX_FAILURES = 3;

    private static final int MAX_FAILURE_LENGTH = 1000;

    private final ClusterView cluster;
    private final UUID folder;
    private final DrainRequests requests;
    private final EpochTracker epochs;
    private final QueueDrainer drainer;
    private final Scheduler scheduler;
    private final BackgroundJob job;
    private final Watcher watcher;
    private final Map<UUID, CompletableFuture<List<String>>> failuresByRequest = new HashMap<>();

    public DrainResponder(
            ClusterView cluster,
            UUID folder,
            DrainRequests requests,
            EpochTracker epochs,
            QueueDrainer drainer,
            Scheduler scheduler) {
        this.cluster = cluster;
        this.folder = folder;
        this.requests = requests;
        this.epochs = epochs;
        this.drainer = drainer;
        this.scheduler = scheduler;
        job = new BackgroundJob("Answering requests to drain", scheduler, this::step);
        watcher = event -> job.wake();
    }

    /** A new connection to ZooKeeper is a change of the cluster too, after which the watch is set again. */
    public void start() {
        cluster.onChange(job::wake);
    }

    @Override
    public void close() {
        job.close();
    }

    private Duration step() {
        try {
            List<DrainRequest> unanswered = requests.all(watcher).stream()
                    .filter(request -> request.answerOf(folder).isEmpty())
                    .toList();
            failuresByRequest
                    .keySet()
                    .retainAll(unanswered.stream().map(DrainRequest::id).toList());
            for (DrainRequest request : unanswered) {
                CompletableFuture<List<String>> failures =
                        failuresByRequest.computeIfAbsent(request.id(), id -> begin(request));
                if (failures.isDone()) {
                    requests.answer(request.id(), new DrainRequest.Answer(folder, shortened(failures.join())));
                }
            }
            return BackgroundJob.UNTIL_WOKEN;
        } catch (ShardgateException unreachable) {
            LOG.debug("The requests to drain wait for ZooKeeper", unreachable);
            return RETRY_DELAY;
        }
    }

    private CompletableFuture<List<String>> begin(DrainRequest request) {
        CompletableFuture<List<String>> failures = new CompletableFuture<>();
        scheduler.execute(() -> {
            try {
                failures.complete(drain(request));
            } catch (IOException | RuntimeException failure) {
                failures.complete(List.of("the queues cannot be drained: "
                        + ShardgateException.of(failure).message()));
            }
            job.wake();
        });
        return failures;
    }

    /** An insert that is still being read was checked against an earlier schema, so it is waited for too. */
    private List<String> drain(DrainRequest request) throws IOException {
        Set<TableName> tables = Set.copyOf(request.tables());
        return epochs.awaitCurrentInserts(tables, Deadline.after(INSERT_TIMEOUT))
                ? drainer.deliver(tables, request.erases())
                : List.of("an insert has been running for more than " + INSERT_TIMEOUT.toSeconds()
                        + " s. Try again when it has ended");
    }

    private static List<String> shortened(List<String> failures) {
        return failures.stream()
                .limit(MAX_FAILURES)
                .map(text -> text.substring(0, Math.min(text.length(), MAX_FAILURE_LENGTH)))
                .toList();
    }
}

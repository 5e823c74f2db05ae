package io.shardgate.gateway.kafka.checkpoint;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.kafka.client.BrokerMetadata;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.TableName;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.zookeeper.Watcher;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the commits of all the cluster's sources. A gateway that lacks a source may have no way to its brokers, so it
 * asks one that has it, through these ephemeral znodes:
 *
 * <pre>
 * /kafka-sources/GATEWAY        the sources of a running gateway, if it has any
 * /kafka-questions/GATEWAY_ID   a question to that gateway, which it replaces with the answer
 * </pre>
 *
 * <p>The commits of a source that no gateway runs come from {@link StoppedSources}.
 */
public final class ClusterCommits implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterCommits.class);
    private static final String SOURCES = "/kafka-sources";
    private static final String QUESTIONS = "/kafka-questions";
    private static final Duration ANSWER_TIMEOUT = Duration.ofMinutes(1);
    private static final Duration LEAVE_TIMEOUT = Duration.ofSeconds(3);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(1);
    private static final VersionedJsonCodec<Announcement> ANNOUNCEMENT =
            new VersionedJsonCodec<>("A gateway's Kafka sources", 1, Announcement.class);
    private static final VersionedJsonCodec<Question> QUESTION =
            new VersionedJsonCodec<>("A question about Kafka's commits", 1, Question.class);

    private final List<KafkaSource> sources;
    private final BrokerMetadata metadata;
    private final ClusterView cluster;
    private final ZnodeStore znodes;
    private final UUID gateway;
    private final Scheduler scheduler;
    private final StoppedSources stopped;
    private final BackgroundJob job;
    private final Watcher watcher;

    record Source(TableName table, String group, List<String> topics) {}

    record Announcement(List<Source> sources) {}

    /** It has been answered once it has topics or a failure. */
    record Question(
            String database,
            long schemaVersion,
            @Nullable List<CommittedTopic> topics,
            @Nullable String failure) {
        boolean hasAnswer() {
            return topics != null || failure != null;
        }
    }

    public ClusterCommits(
            List<KafkaSource> sources,
            BrokerMetadata metadata,
            ClusterView cluster,
            ZnodeStore znodes,
            UUID gateway,
            Scheduler scheduler) {
        this.sources = sources;
        this.metadata = metadata;
        this.cluster = cluster;
        this.znodes = znodes;
        this.gateway = gateway;
        this.scheduler = scheduler;
        stopped = new StoppedSources(znodes);
        job = new BackgroundJob("Answering for the Kafka sources", scheduler, this::step);
        watcher = event -> job.wake();
    }

    /** A new session in ZooKeeper is a change of the cluster too, after which the sources are announced again. */
    public void start() {
        if (!sources.isEmpty()) {
            cluster.onChange(job::wake);
            job.wake();
        }
    }

    /** Reads the commits of every source that fills a table of the database. */
    public List<CommittedTopic> read(String database, Schema schema) {
        Map<List<String>, CommittedTopic> topics = new LinkedHashMap<>();
        CommittedTopic.readAll(sources, database, schema, metadata).forEach(topic -> topics.put(topic.key(), topic));
        Set<Source> covered = new HashSet<>(announcement().sources());
        znodes.sync();
        for (String other : znodes.exists(SOURCES, null) ? znodes.children(SOURCES, null) : List.<String>of()) {
            List<Source> theirs = znodes.read(SOURCES + "/" + other).stream()
                    .flatMap(node -> ANNOUNCEMENT.read(node.data()).sources().stream())
                    .toList();
            if (covered.addAll(theirs)) {
                ask(other, new Question(database, schema.version(), null, null))
                        .forEach(topic -> topics.putIfAbsent(topic.key(), topic));
            }
        }
        List<CommittedTopic> running = List.copyOf(topics.values());
        stopped.in(database, schema).stream()
                .filter(topic -> running.stream().noneMatch(topic::feedsSameTableAs))
                .forEach(topic -> topics.putIfAbsent(topic.key(), topic));
        return List.copyOf(topics.values());
    }

    /** Leaves the last commits for later backups. Call it once this gateway's sources have stopped. */
    public void leave() {
        job.close();
        if (sources.isEmpty()
                || cluster.outage().isPresent()
                || !cluster.schema().isFormat2()) {
            return;
        }
        // Brokers that do not answer must not hold up the shutdown.
        CompletableFuture<Boolean> done = new CompletableFuture<>();
        scheduler.execute(() -> {
            sources.forEach(this::leaveCommitsOf);
            done.complete(true);
        });
        if (Deadline.after(LEAVE_TIMEOUT).await(done).isEmpty()) {
            LOG.warn(
                    "Kafka does not answer, so backups lack the positions of this gateway's sources until they run again");
        }
    }

    @Override
    public void close() {
        job.close();
    }

    private void leaveCommitsOf(KafkaSource source) {
        Schema schema = cluster.schema();
        try {
            source.storageIn(schema)
                    .ifPresent(table -> CommittedTopic.readAll(
                                    List.of(source), table.name().database(), schema, metadata)
                            .forEach(stopped::put));
        } catch (ShardgateException unread) {
            LOG.warn(
                    "Backups lack the position of the source for {} until it runs again: {}",
                    source.table(),
                    unread.message());
        }
    }

    private List<CommittedTopic> ask(String other, Question question) {
        String path = QUESTIONS + "/" + other + "_" + TimeAndRandom.current().newId();
        Deadline deadline = Deadline.after(ANSWER_TIMEOUT);
        znodes.putEphemeral(path, QUESTION.write(question));
        try {
            while (true) {
                CompletableFuture<Boolean> changed = new CompletableFuture<>();
                Question stored = znodes.watch(path, event -> changed.complete(true))
                        .map(node -> QUESTION.read(node.data()))
                        .orElse(question);
                if (stored.topics() != null) {
                    return stored.topics();
                } else if (stored.failure() != null) {
                    throw ErrorCode.UNFINISHED.exception("At gateway " + other + ": " + stored.failure());
                } else if (deadline.await(changed).isEmpty()) {
                    throw ErrorCode.TIMEOUT_EXCEEDED.exception(
                            "Gateway " + other + " has not said how far its Kafka sources are");
                }
            }
        } finally {
            znodes.commit(znodes.delete(path));
        }
    }

    private Duration step() {
        try {
            if (cluster.outage().isEmpty() && cluster.schema().isFormat2()) {
                znodes.ensurePath(QUESTIONS);
                znodes.ensurePath(SOURCES);
                znodes.putEphemeral(SOURCES + "/" + gateway, ANNOUNCEMENT.write(announcement()));
                stopped.forget(sources, watcher);
                znodes.children(QUESTIONS, watcher).stream()
                        .filter(name -> name.startsWith(gateway + "_"))
                        .forEach(name -> answer(QUESTIONS + "/" + name));
            }
            return cluster.outage().isEmpty() ? BackgroundJob.UNTIL_WOKEN : RETRY_DELAY;
        } catch (ShardgateException unreachable) {
            LOG.debug("The questions about Kafka's commits wait for ZooKeeper", unreachable);
            return RETRY_DELAY;
        }
    }

    private void answer(String path) {
        Optional<ZnodeStore.Znode> stored = znodes.read(path);
        stored.map(node -> QUESTION.read(node.data()))
                .filter(question -> !question.hasAnswer())
                .ifPresent(question -> znodes.put(path, answerTo(question), stored));
    }

    private byte[] answerTo(Question question) {
        String failure;
        try {
            Schema schema = cluster.schemaAtLeast(question.schemaVersion());
            List<CommittedTopic> topics = CommittedTopic.readAll(sources, question.database(), schema, metadata);
            byte[] answer = QUESTION.write(new Question(question.database(), schema.version(), topics, null));
            if (answer.length <= CuratorZnodeStore.MAX_DATA_BYTES) {
                return answer;
            }
            failure =
                    "Its sources have too many partitions to pass through ZooKeeper. Take the backup through this gateway";
        } catch (ShardgateException unread) {
            failure = unread.message();
        }
        return QUESTION.write(new Question(question.database(), question.schemaVersion(), null, failure));
    }

    private Announcement announcement() {
        return new Announcement(sources.stream()
                .map(source -> new Source(source.table(), source.group(), source.topics()))
                .toList());
    }
}

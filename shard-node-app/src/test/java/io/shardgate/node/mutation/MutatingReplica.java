package io.shardgate.node.mutation;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.interpreter.MutationsTable;
import io.shardgate.mutation.BoundMutation;
import io.shardgate.node.fixture.TestReplica;
import io.shardgate.node.fixture.TestShard;
import io.shardgate.node.merge.MergeScheduler;
import io.shardgate.node.part.PartRowReader;
import io.shardgate.node.state.CommitTimeRange;
import io.shardgate.node.state.FencedCommitter;
import io.shardgate.node.state.LogEntry;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.TableState;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.TableStore;
import io.shardgate.protocol.MutationCall;
import io.shardgate.protocol.MutationRequest;
import io.shardgate.query.mutation.MutationBinder;
import io.shardgate.schema.LocalTable;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Drives the mutations of table {@code t} on one replica, a step at a time. */
final class MutatingReplica {
    private static final TableName TABLE = new TableName("default", "t");

    final TestReplica replica;
    private final TestShard shard;
    private final MergeScheduler merges;
    private final MutationRunner runner;
    private final MutationService service;

    MutatingReplica(TestShard shard, String name) {
        this.shard = shard;
        replica = shard.replica(name);
        merges = new MergeScheduler(store(), 256 << 20, replica.scheduler());
        runner = new MutationRunner(merges, replica.scheduler());
        service = new MutationService(new NodeStores(store(), store()));
    }

    TableStore store() {
        return replica.store();
    }

    LocalTable table() {
        return shard.schema().storageOf(TABLE);
    }

    /** Commits one part. The table's columns are all integers, and the rows are sorted and of one partition. */
    Part insert(long[]... rows) throws IOException {
        List<Field> fields = table().columns().fields();
        Block block = new Block(
                fields,
                IntStream.range(0, fields.size())
                        .<Column>mapToObj(i -> new LongColumn(
                                Stream.of(rows).mapToLong(row -> row[i]).toArray()))
                        .toList(),
                rows.length);
        store().upgradeIfDue();
        FencedCommitter committer = replica.committer();
        committer.begin();
        String partition = table().partitionKey().split(block, 1).ids().get(0);
        long version = shard.schema().version();
        Part written = store().files()
                .write(committer.newPartName(table().id(), partition, 0), fields, file -> file.append(block), version);
        store().files().sync(List.of(written));
        committer.commit((state, now) -> Optional.of(new LogEntry(
                now, version, List.of(new StateChange.AddPart(written.withCommitTimes(CommitTimeRange.at(now)))))));
        return state(table -> table.find(written.name())).orElseThrow();
    }

    void begin(String id, String command) {
        BoundMutation bound = MutationBinder.bind(
                table(), List.of(SqlParser.mutation(command)), "default", "default", Instant.EPOCH, select -> {
                    throw new AssertionError("These tests have no subqueries");
                });
        byte[] request = new MutationRequest(id, List.of(command), bound).encode();
        service.run(new MutationCall(MutationCall.Action.BEGIN, table().id(), 0, id, request));
    }

    void call(MutationCall.Action action, String id) {
        service.run(new MutationCall(action, table().id(), 0, id));
    }

    /** Stages all that the current mutation has to, if that takes no more than a turn. */
    void step() {
        store().catchUp();
        runner.step();
    }

    void finish() {
        for (int turn = 0; turn < 100 && state(table -> table.mutations().isOpen()); turn++) {
            step();
        }
        assertThat(status()).allMatch(MutationsTable.Row::isDone);
    }

    void mutate(String command) {
        begin("m" + state(table -> table.mutations().all().size()), command);
        finish();
    }

    void optimize() throws IOException {
        merges.optimize(table(), partition -> true);
    }

    void mergeUntil(long time) throws IOException {
        merges.mergeUntil(table(), partition -> true, time);
    }

    <T> T state(Function<TableState, T> reader) {
        store().catchUp();
        return store().stateMachine().read(state -> reader.apply(state.table(table().id())));
    }

    List<MutationsTable.Row> status() {
        return new MutationStatus(new NodeStores(store(), store())).rows();
    }

    /** Returns the active rows, part by part, each as its values with spaces between them. */
    List<String> rows() throws IOException {
        return rowsOf(state(TableState::parts));
    }

    List<String> rowsOf(List<Part> parts) throws IOException {
        List<String> rows = new ArrayList<>();
        for (Part part : parts) {
            try (PartRowReader reader =
                    PartRowReader.open(table(), part, store().files().folder())) {
                Block block = reader.readAll();
                IntStream.range(0, block.rows())
                        .mapToObj(row -> block.columns().stream()
                                .map(column -> Long.toString(((LongColumn) column).get(row)))
                                .collect(joining(" ")))
                        .forEach(rows::add);
            }
        }
        return rows;
    }

    /** Deletes the dead files, and returns those that are left. */
    List<String> remainingFiles() throws IOException {
        store().catchUp();
        store().files().deleteDead(store().stateMachine());
        return replica.files();
    }

    List<String> activeFiles() {
        return state(TableState::parts).stream()
                .map(part -> fileOf("parts", part))
                .toList();
    }

    static String fileOf(String area, Part part) {
        return area + "/" + part.name() + ".parquet";
    }

    static long[] row(long... values) {
        return values;
    }
}

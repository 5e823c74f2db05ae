package io.shardgate.node.partition;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.cluster.Replica;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.io.DurableFiles;
import io.shardgate.node.fixture.ScriptedLog;
import io.shardgate.node.log.CatalogLog;
import io.shardgate.node.log.CommitLog;
import io.shardgate.node.log.ZooKeeperLog;
import io.shardgate.node.merge.MergeScheduler;
import io.shardgate.node.part.PartFolder;
import io.shardgate.node.part.PartRowReader;
import io.shardgate.node.part.PartStorage;
import io.shardgate.node.replication.PartStream;
import io.shardgate.node.state.CommitTimeRange;
import io.shardgate.node.state.FencedCommitter;
import io.shardgate.node.state.LogEntry;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.ReplicatedStateMachine;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.TableState;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.PeerReplicas;
import io.shardgate.node.store.StoreMaintenance;
import io.shardgate.node.store.TableStore;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.LocalTable;
import io.shardgate.testkit.disk.FakeDisk;
import io.shardgate.testkit.runtime.FakeProcess;
import io.shardgate.testkit.zookeeper.FakeZooKeeperClient;
import io.shardgate.type.Field;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A node's two real stores on a fake disk. No background job runs. Its tables have only integer columns. */
final class TestNode {
    /** About three parts fit in an entry, so that a test with a handful needs several. */
    private static final int BYTES_PER_ENTRY = 300;

    final Replica replica;
    private final TestNodes cluster;
    private final FakeDisk disk;
    FakeProcess process;
    NodeStores stores;
    ScriptedLog log;
    PartitionCommandExecutor commands;

    TestNode(TestNodes cluster, Replica replica, Path folder) {
        this.cluster = cluster;
        this.replica = replica;
        disk = new FakeDisk(folder, cluster.faults);
        start();
    }

    TableStore storeOf(String table) {
        return stores.of(cluster.table(table), cluster.schema());
    }

    <T> T state(String table, Function<TableState, T> reader) {
        storeOf(table).catchUp();
        return storeOf(table)
                .stateMachine()
                .read(state -> reader.apply(state.table(cluster.table(table).id())));
    }

    /** Commits one part, and a block ID for it. Each row is its values, separated by spaces. */
    void insert(String name, String... rows) throws IOException {
        LocalTable table = cluster.table(name);
        List<Field> fields = table.columns().fields();
        List<Column> columns = IntStream.range(0, fields.size())
                .<Column>mapToObj(i -> new LongColumn(Stream.of(rows)
                        .mapToLong(row -> Long.parseLong(row.split(" ", -1)[i]))
                        .toArray()))
                .toList();
        Block block = new Block(fields, columns, rows.length);
        String partition = table.partitionKey().split(block, 1).ids().get(0);
        TableStore store = storeOf(name);
        store.catchUp();
        store.upgradeIfDue();
        FencedCommitter committer = store.newCommitter("inserts");
        committer.begin();
        long version = cluster.schema().version();
        Part part = store.files()
                .write(
                        committer.newPartName(table.id(), partition, 0),
                        fields,
                        writer -> writer.append(block),
                        version);
        store.files().sync(List.of(part));
        committer.commit((state, now) -> Optional.of(new LogEntry(
                now,
                version,
                List.of(
                        new StateChange.AddPart(part.withCommitTimes(CommitTimeRange.at(now))),
                        new StateChange.RecordIds(
                                new DedupWindowKey(table.id(), DedupWindowKind.MAIN),
                                state.table(table.id())
                                        .window(DedupWindowKind.MAIN)
                                        .next(),
                                List.of(new BlockId(partition, Hash128.of(rows[0]), 0)))))));
    }

    /** Whether a retry of the insert that began with this row would be dropped. */
    boolean remembers(String table, String firstRow) {
        storeOf(table).catchUp();
        return storeOf(table)
                .windowOf(cluster.table(table), DedupWindowKind.MAIN)
                .find(Hash128.of(firstRow), 0)
                .isPresent();
    }

    /** Reads the active parts, oldest first, from this disk. It links what it can, and fetches nothing. */
    List<String> rows(String table) throws IOException {
        List<Part> parts = state(table, TableState::parts);
        PartStorage files = storeOf(table).files();
        files.linkMissing();
        List<String> rows = new ArrayList<>();
        for (Part part : parts) {
            assertThat(files.verify(part))
                    .as("%s holds %s", replica, part.name())
                    .isTrue();
            try (PartRowReader reader = PartRowReader.open(cluster.table(table), part, files.folder())) {
                Block block = reader.readAll();
                IntStream.range(0, block.rows())
                        .forEach(row -> rows.add(block.columns().stream()
                                .map(column -> String.valueOf(((LongColumn) column).get(row)))
                                .collect(joining(" "))));
            }
        }
        return rows;
    }

    /** Copies the parts that this replica lacks from a peer, and returns how many there were. */
    int fetchFrom(TestNode peer) throws IOException {
        TableStore store = stores.replicated();
        store.catchUp();
        store.files().linkMissing();
        ByteArrayOutputStream wire = new ByteArrayOutputStream();
        PartStream.serve(store.localParts().missing(), peer.stores.replicated().files(), wire);
        return PartStream.read(new ByteArrayInputStream(wire.toByteArray()), store.files());
    }

    void merge(String table) throws IOException {
        new MergeScheduler(storeOf(table), 256 << 20, cluster.loop.schedulerFor(process))
                .optimize(cluster.table(table), partition -> true);
    }

    /** Runs each store's maintenance twice, which deletes the files that the first run has given up. */
    void maintain() throws IOException {
        for (TableStore store : stores.both()) {
            store.catchUp();
            StoreMaintenance maintenance = new StoreMaintenance(store, snapshot -> {}, disk.catalog(process), 1);
            maintenance.step();
            maintenance.step();
        }
    }

    long fileCount(String table) throws IOException {
        Path folder = storeOf(table)
                .files()
                .folder()
                .pathOf(new PartName(cluster.table(table).id(), "all", 0, 0, 0, 0))
                .getParent();
        return Files.exists(folder) ? DurableFiles.list(folder).size() : 0;
    }

    void losePower() {
        disk.losePower(process);
    }

    void start() {
        process = cluster.loop.newProcess();
        log = new ScriptedLog(new ZooKeeperLog(
                new FakeZooKeeperClient(cluster.zooKeeper, cluster.loop, cluster.faults, process, replica.toString()),
                replica.shard(),
                1));
        stores = new NodeStores(
                store("replicated", log),
                store("local", new CatalogLog(disk.catalog(process), "own", CatalogLog.Durability.SYNCED)));
        commands = new PartitionCommandExecutor(
                stores,
                stores.both().stream()
                        .map(store -> new PartAdopter(store, BYTES_PER_ENTRY))
                        .toList());
    }

    private TableStore store(String name, CommitLog commitLog) {
        Path root = disk.mount(process);
        try {
            PartStorage files = new PartStorage(
                    new PartFolder(root.resolve("parts").resolve(name), root.resolve("damaged")),
                    cluster.clock.withZone(ZoneOffset.UTC));
            ReplicatedStateMachine stateMachine = new ReplicatedStateMachine(
                    commitLog,
                    new CatalogLog(disk.catalog(process), name, CatalogLog.Durability.UNSYNCED),
                    new BlockIdIndex(disk.blockIds(process), name.charAt(0)),
                    files.localParts(),
                    cluster.clock);
            return new TableStore(name, stateMachine, files, PeerReplicas.NONE, cluster, replica.folder());
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}

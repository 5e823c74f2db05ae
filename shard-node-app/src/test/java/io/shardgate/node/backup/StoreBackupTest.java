package io.shardgate.node.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.backup.BackupFile;
import io.shardgate.backup.BackupSource;
import io.shardgate.backup.RestoreId;
import io.shardgate.backup.StoreRestore;
import io.shardgate.backup.StoreSnapshot;
import io.shardgate.block.Block;
import io.shardgate.column.LongColumn;
import io.shardgate.concurrent.Deadline;
import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.node.fixture.TestReplica;
import io.shardgate.node.fixture.TestShard;
import io.shardgate.node.state.CommitTimeRange;
import io.shardgate.node.state.LogEntry;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.store.NodeStores;
import io.shardgate.protocol.AppliedSequences;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DatabaseCopy;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.ddl.DatabaseRestoration;
import io.shardgate.schema.history.PendingRestore;
import io.shardgate.sql.ast.TableName;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** One log's share of a backup, from its pin to its restore. */
class StoreBackupTest {
    private static final UUID BACKUP = new UUID(7, 7);
    private static final UUID SOURCE = new UUID(1, 1);
    private static final TableName TABLE = new TableName("default", "t");

    @RegisterExtension
    final TestShard shard = new TestShard("CREATE TABLE t (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id");

    private TestReplica replica;
    private SnapshotLeases leases;
    private LocalTable table;

    @Test
    void pinnedPartsOutlastTheirRemovalForAsLongAsTheLeaseIsRenewed() throws IOException {
        start();
        Part part = insert(1, 2);
        BackupFile file = pin().files().get(0);
        replica.store().appendChanges(state -> List.of(new StateChange.DropPartition(table.id(), "all")));

        for (int minute = 0; minute < 5; minute++) {
            Deadline.sleep(Duration.ofMinutes(1));
            leases.updateLease(new BackupSource.LeaseRequest(BACKUP, false));
        }
        assertThat(replica.keepsFile(part.name())).isTrue();
        assertThat(read(file)).hasSize((int) part.bytes());

        Deadline.sleep(BackupSource.LEASE.plusSeconds(10));
        assertThat(replica.keepsFile(part.name())).isFalse();
        assertThatThrownBy(() -> read(file)).hasMessageContaining("the lease has run out");
    }

    @Test
    void filesThatAreSentAgainOrToAnotherReplicaAreAddedOnceAndInTheirOrder() throws IOException {
        start();
        insert(1, 2);
        insert(1, 2);
        insert(3);
        List<BlockId> ids = LongStream.range(0, 4500)
                .mapToObj(n -> new BlockId("all", new Hash128(n, n), 0))
                .toList();
        DedupWindowKey window = new DedupWindowKey(table.id(), DedupWindowKind.MAIN);
        replica.store()
                .appendChanges(state -> List.of(
                        new StateChange.RecordIds(window, 0, ids),
                        new StateChange.TrimWindow(window, 100, 0, 0),
                        new StateChange.SetAppliedSequences(SOURCE, AppliedSequences.NONE.with(0, 42))));
        StoreSnapshot snapshot = pin();
        StoreRestore restore = reserve(snapshot);
        List<BackupFile> newestFirst = new ArrayList<>(snapshot.files());
        Collections.reverse(newestFirst);
        TestReplica peer = shard.replica("b");

        send(restore, newestFirst.get(0), replica);
        send(restore, newestFirst.get(1), replica);
        assertThat(restorerAt(peer).remainderOf(restore).files()).hasSize(2);
        assertThatThrownBy(() -> restorerAt(peer).complete(restore)).hasMessageContaining("2 files");
        for (BackupFile file : newestFirst) {
            send(restore, file, peer);
        }
        replica.fetchFrom(peer);
        restorerAt(replica).complete(restore);

        assertThat(replica.rowsByPart().subList(3, 6)).containsExactly(List.of(1L, 2L), List.of(1L, 2L), List.of(3L));
        assertThat(replica.activeParts()).hasSize(6);
        List<BlockId> restored = new ArrayList<>();
        replica.store()
                .stateMachine()
                .blockIdIndex()
                .forEach(
                        new DedupWindowKey(restore.id().newIdOf(table.id()), DedupWindowKind.MAIN),
                        0,
                        Long.MAX_VALUE,
                        id -> restored.add(id.id()));
        assertThat(restored).isEqualTo(ids.subList(100, 4500));
        assertThat(replica.store()
                        .stateMachine()
                        .<Long>read(state -> state.appliedSequences(restore.id().newIdOf(SOURCE))
                                .end()))
                .isEqualTo(42);
    }

    @Test
    void aDamagedFileOrOneThatComesAfterTheRestoreHasEndedAddsNothing() throws IOException {
        start();
        insert(1);
        StoreSnapshot snapshot = pin();
        StoreRestore restore = reserve(snapshot);
        BackupFile file = snapshot.files().get(0);
        byte[] damaged = read(file);
        damaged[5] ^= 1;

        assertThatThrownBy(() -> restorerAt(replica).receive(restore, file, new ByteArrayInputStream(damaged)))
                .hasMessageContaining("should have " + file.bytes() + " bytes with the checksum " + file.crc32c());
        shard.change(schema -> DatabaseRestoration.abandon(schema, "default"));
        assertThatThrownBy(() -> send(restore, file, replica)).hasMessageContaining("abandoned");

        assertThat(replica.activeParts()).hasSize(1);
        assertThat(replica.files()).hasSize(1);
    }

    private void start() throws IOException {
        replica = shard.replica("a");
        table = shard.schema().storageOf(TABLE);
        replica.store().upgradeIfDue();
        leases = new SnapshotLeases(
                new NodeStores(replica.store(), replica.store()), 1, "a", replica.scratch(), replica.scheduler());
    }

    private Part insert(long... values) throws IOException {
        Block rows = new Block(table.columns().fields(), List.of(new LongColumn(values)), values.length);
        replica.committer().begin();
        Part part = replica.store()
                .files()
                .write(
                        replica.committer().newPartName(table.id(), "all", 0),
                        rows.fields(),
                        writer -> writer.append(rows),
                        shard.schema().version());
        replica.committer()
                .commit((state, now) -> Optional.of(new LogEntry(
                        now,
                        shard.schema().version(),
                        List.of(new StateChange.AddPart(part.withCommitTimes(CommitTimeRange.at(now)))))));
        return part;
    }

    private StoreSnapshot pin() throws IOException {
        return leases.pin(new BackupSource.PinRequest(
                BACKUP, shard.schema().version(), true, List.of(table.id()), Set.of(SOURCE)));
    }

    private byte[] read(BackupFile file) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        leases.read(new BackupSource.ReadRequest(BACKUP, file.path()), out);
        return out.toByteArray();
    }

    private StoreRestore reserve(StoreSnapshot snapshot) {
        long now = replica.store().stateMachine().now() / 1000;
        RestoreId id = new RestoreId(BACKUP, now);
        PendingRestore pending = new PendingRestore("default", BACKUP, now, now, List.of(id.newIdOf(table.id())));
        shard.change(schema -> new DatabaseRestoration(DatabaseCopy.of(schema, "default")).reserve(schema, pending));
        return new StoreRestore(id, shard.schema().version(), true, 0, snapshot.files(), snapshot.marks());
    }

    /** Each call stands for a new run of the node, whose committer begins with a fence. */
    private static StoreRestorer restorerAt(TestReplica target) throws IOException {
        return new StoreRestorer(target.store(), target.scratch());
    }

    private void send(StoreRestore restore, BackupFile file, TestReplica target) throws IOException {
        restorerAt(target).receive(restore, file, new ByteArrayInputStream(read(file)));
    }
}

package io.shardgate.insert;

import io.shardgate.auth.User;
import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.insert.blockid.BlockIdentityAssigner;
import io.shardgate.insert.blockid.IdentifiedBlock;
import io.shardgate.insert.blockid.RecordOrigin;
import io.shardgate.insert.blockid.RevisedInput;
import io.shardgate.insert.skipped.BadRows;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.BinaryStringGuard;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.schema.column.RenamedColumns;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.ObjIntConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * One insert in progress. It reads the producer's rows block by block, and gives each block its identity and defaults.
 */
public final class Insert {
    /**
     * The limit on an insert's blocks. Each is tracked until the insert ends, and takes a place in the dedup window.
     */
    private static final int MAX_BLOCKS = 100_000;

    /** The limit on a block's partitions, whatever the setting says. All its block IDs must fit in one log entry. */
    private static final int MAX_PARTITIONS = 2000;

    private UUID id = randomId();
    private final Schema schema;

    /** The schema version whose constraints apply. It is older than the schema if Kafka records are read again. */
    private final long acceptedAt;

    private final Table table;
    private final LocalTable localTable;
    private final Settings settings;
    private final User user;
    private final boolean keepsReceipt;
    private final Instant time;
    private final BlockIdentityAssigner blockIds;
    private final ChunkSource blocks;
    private final LongConsumer reserveMemory;
    private final SkippedInput skipped;
    private int blocksRead;
    private long rowsRead;

    /** The digest of the blocks' tokens, by which a retry finds the bad rows of the first try. */
    private Hash128 tokens = Hash128.ZERO;

    private @Nullable BadRows badRows;

    Insert(
            InsertRequest request,
            Schema schema,
            long acceptedAt,
            Instant time,
            BlockIdentityAssigner blockIds,
            ChunkSource blocks,
            LongConsumer reserveMemory,
            SkippedInput skipped) {
        this.schema = schema;
        this.acceptedAt = acceptedAt;
        table = schema.table(request.table());
        localTable = schema.storageOf(request.table());
        settings = request.settings();
        user = request.producer().user();
        keepsReceipt = request.keepsReceipt();
        this.time = time;
        this.blockIds = blockIds;
        this.blocks = blocks;
        this.reserveMemory = reserveMemory;
        this.skipped = skipped;
        if (!schema.isFormat2() && !settings.get(InsertSettings.OPTIMIZE_ON_INSERT)) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "optimize_on_insert cannot be 0 until every process has been upgraded");
        }
        if (settings.get(InsertSettings.ASYNC)
                && settings.get(InsertSettings.DEDUPLICATE_IN_VIEWS)
                && settings.get(InsertSettings.THROW_IF_ASYNC_IN_VIEWS)) {
            throw ErrorCode.SUPPORT_IS_DISABLED.exception("async_insert is refused together with "
                    + InsertSettings.DEDUPLICATE_IN_VIEWS.name() + ". The pair is exact here: to allow it, set "
                    + InsertSettings.THROW_IF_ASYNC_IN_VIEWS.name() + "=0");
        }
    }

    public Schema schema() {
        return schema;
    }

    /** The table that the producer named. */
    public Table table() {
        return table;
    }

    /** The local table that will store the rows. */
    public LocalTable localTable() {
        return localTable;
    }

    public Settings settings() {
        return settings;
    }

    public User user() {
        return user;
    }

    /** Replaces the last four bytes of the ID. It must be called before any block is read. */
    public void endIdWith(int suffix) {
        id = new UUID(
                id.getMostSignificantBits(),
                (id.getLeastSignificantBits() & ~0xFFFF_FFFFL) | Integer.toUnsignedLong(suffix));
    }

    public boolean keepsReceipt() {
        return keepsReceipt;
    }

    /** The request's idempotency key, if it has one. Its digest is final once the input has been read. */
    public Optional<BlockIdentity.IdempotencyKey> idempotencyKey() {
        return blockIds.idempotencyKey();
    }

    /** The most partitions that one block may touch. */
    public static int partitionLimit(Settings settings) {
        long limit = settings.get(InsertSettings.MAX_PARTITIONS);
        return limit == 0 ? MAX_PARTITIONS : (int) Math.min(limit, MAX_PARTITIONS);
    }

    /**
     * Reads the whole input, and spools the pieces into which {@code divide} splits each block. Only one block is in
     * memory at a time.
     */
    public void readInto(PieceSpool spool, BiConsumer<FilledBlock, ObjIntConsumer<Piece>> divide) {
        boolean hasMore = true;
        while (hasMore) {
            hasMore = readNextBlock(block -> divide.accept(block, (piece, shard) -> spool.add(shard, piece)));
        }
        idempotencyKey().ifPresent(key -> spool.setRequestDigest(key.digest()));
        if (skipped.keepsBadRows()) {
            // An insert of nothing but bad rows has no blocks, and so no tokens.
            String seed = blockIds.isDeduplicated() ? settings.get(InsertSettings.TOKEN) : id.toString();
            badRows = skipped.prepare(id, tokens.combine(seed), time);
        }
    }

    private boolean readNextBlock(Consumer<FilledBlock> receiver) {
        InputBlock input = blocks.next();
        if (input == null) {
            return false;
        }
        if (blocksRead == MAX_BLOCKS) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "An insert has at most " + MAX_BLOCKS + " blocks. Raise min_insert_block_size_rows");
        }
        RevisedInput read = new RevisedInput(input, table);
        IdentifiedBlock identified = blockIds.assign(read, blocksRead);
        if (skipped.keepsBadRows()) {
            tokens = tokens.combine(identified.identity().token());
        }
        receiver.accept(fill(identified, read));
        return true;
    }

    FilledBlock fill(IdentifiedBlock identified, RevisedInput read) {
        int number = blocksRead++;
        RecordOrigin origin = identified.origin();
        long rowsBefore = origin == null ? rowsRead : 0;
        rowsRead += identified.input().block().rows();
        DefaultValueFiller.Filled filled = DefaultValueFiller.fillInput(
                table.columns(),
                identified.input(),
                time,
                identified::seeds,
                origin == null ? null : origin::column,
                reserveMemory);
        BinaryStringGuard.check(schema, table.name(), filled.block());
        reserveMemory.accept(filled.block().byteSize());
        Piece piece = new Piece(
                id,
                number,
                localTable.name(),
                schema.isFormat2() ? schema.version() : 0,
                time,
                identified.identity().withClockColumns(filled.clockColumns()),
                PiecePlacement.FIXED,
                InsertSettings.forShards(settings),
                RenamedColumns.handOver(
                        table.columns().forShards(identified.input(), filled.block()),
                        table.columns(),
                        table.definition().history().addedColumns(),
                        localTable.columns()),
                identified.offsets());
        checkConstraints(filled.block(), piece, rowsBefore);
        return new FilledBlock(identified, read, filled.block(), piece);
    }

    /** The local table's constraints are checked here too, because a shard may get the rows only after the ack. */
    private void checkConstraints(Block filled, Piece piece, long rowsBefore) {
        table.constraints().check(filled, acceptedAt, time, rowsBefore);
        if (!table.id().equals(localTable.id()) && !localTable.constraints().isEmpty()) {
            localTable.constraints().check(PieceDefaults.preview(localTable, piece), acceptedAt, time, rowsBefore);
        }
    }

    /** The receipt for the rows that have been read. */
    public Receipt receipt(List<Receipt.Shard> shards) {
        return new Receipt(id, table.name().toString(), rowsRead, shards, skipped.rows(), skipped.fields(), badRows);
    }

    /** Is called once the sink has the rows, and before the producer is answered. */
    void accepted() {
        skipped.commit();
    }

    /** Records that the insert has failed, so that its retry gets the same tokens. */
    void failed(RuntimeException failure) {
        blockIds.failed(InsertOutcomeCollector.mayHaveStored(failure));
    }

    /** A random UUID. It does not come from the secure generator, which takes a lock. */
    private static UUID randomId() {
        RandomGenerator random = TimeAndRandom.current().random();
        return new UUID((random.nextLong() & ~0xF000L) | 0x4000L, (random.nextLong() >>> 2) | Long.MIN_VALUE);
    }
}

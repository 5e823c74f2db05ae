package io.shardgate.gateway.routing;

import io.shardgate.block.Block;
import io.shardgate.block.RowGrouping;
import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.ShardSlots;
import io.shardgate.cluster.Topology;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.insert.FilledBlock;
import io.shardgate.insert.Insert;
import io.shardgate.insert.PieceDefaults;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.settings.InsertSettings;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Splits one insert's blocks into a piece for each shard. As in ClickHouse, a row goes to the shard that owns its
 * sharding key modulo the total weight. A retry of the insert is routed in the same way.
 */
public final class ShardRouter {
    private static final long KEY_SALT = Hash128.of("sharding key").low();

    private final Insert insert;
    private final ShardSlots slots;
    private final @Nullable CompiledExpression key;
    private final PiecePlacement placement;
    private final boolean carriesKeys;

    /** The shard that the producer has named, or 0. */
    private final int chosenShard;

    /** Without a sharding key, the first block's token is the key of every row. */
    private OptionalLong wholeKey = OptionalLong.empty();

    /** Creates a router for format 1, whose pieces say nothing of the weights. */
    public ShardRouter(Insert insert, ShardSlots slots) {
        this(insert, slots, PiecePlacement.FIXED, false);
    }

    /**
     * @param carriesKeys whether pieces carry their rows' sharding keys. The shards need those if another try of the
     *     insert may have been routed by other weights
     */
    public ShardRouter(Insert insert, ShardSlots slots, PiecePlacement placement, boolean carriesKeys) {
        this.placement = placement;
        this.carriesKeys = carriesKeys;
        this.insert = insert;
        this.slots = slots;
        long chosen = insert.settings().get(InsertSettings.SHARD_ID);
        if (chosen > slots.shardCount()) {
            throw ErrorCode.INVALID_SHARD_ID.exception(
                    "insert_shard_id is " + chosen + ", and the shards are numbered from 1 to " + slots.shardCount());
        }
        chosenShard = (int) chosen;
        key = chosen == 0 && slots.shardCount() > 1 ? keyOf(insert) : null;
    }

    /**
     * Creates a router for Kafka records, which the shards recognise by their offsets under any weights.
     *
     * @param planned the definition under which the records were first read, which may no longer be in force
     */
    public static ShardRouter forRecords(Insert insert, ClusterDefinition planned, Topology topology) {
        ShardRouting routing = topology.requireRouting();
        int epoch = planned.equals(routing.definition()) ? routing.epoch() : 0;
        return new ShardRouter(
                insert, new ShardSlots(planned.weights()), new PiecePlacement(PiecePlacement.Mode.FIXED, epoch), false);
    }

    /** Splits the block, and passes each piece to the receiver with its shard's number, which starts at 1. */
    public void route(FilledBlock block, ObjIntConsumer<Piece> receiver) {
        Piece whole = withPartitions(block.forGateway()).dictionaryEncoded();
        if (key == null && whole.offsets().size() > 0) {
            // Records may be grouped in other blocks when they come again, so each row picks its own shard.
            long[] seeds = block.routingSeeds();
            long[] keys = new long[whole.rows().rows()];
            Arrays.setAll(keys, row -> seeds[2 * row]);
            split(whole, slots.groupByShard(new LongColumn(keys)), receiver);
            return;
        }
        if (key == null) {
            routeWhole(whole, block.routingToken(), receiver);
            return;
        }
        if (key.usesClock()
                || !Collections.disjoint(key.inputs(), whole.identity().clockColumns())) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "The sharding key of " + insert.table().name()
                            + " would depend on now(), so a retry could reach other shards. Send the values that it uses: "
                            + key.inputs());
        }
        if (whole.identity().format1Token() != null && !Collections.disjoint(key.inputs(), block.volatileColumns())) {
            // The key uses a default from the clock or chance, so format 1 routed these rows differently. A shard that
            // matched the old token would drop rows that it never stored.
            whole = whole.withIdentity(whole.identity().withoutFormat1Token());
        }
        Column values =
                key.evaluate(block.filled(), new EvaluationContext(whole.time(), block::routingSeeds, KEY_SALT));
        LongColumn keys = ShardSlots.toUnsigned((LongColumn) values, key.type());
        split(placed(whole, () -> keys), slots.groupByShard(keys), receiver);
    }

    private void routeWhole(Piece whole, Hash128 token, ObjIntConsumer<Piece> receiver) {
        if (chosenShard > 0) {
            receiver.accept(whole, chosenShard);
            return;
        }
        long only = wholeKey.orElse(token.low());
        wholeKey = OptionalLong.of(only);
        Supplier<LongColumn> keys = () -> {
            long[] same = new long[whole.rows().rows()];
            Arrays.fill(same, only);
            return new LongColumn(same);
        };
        receiver.accept(placed(whole, keys), slots.shardOf(only));
    }

    private Piece placed(Piece whole, Supplier<LongColumn> keys) {
        if (whole.identity().kind() == BlockIdentity.Kind.NONE) {
            return whole.withPlacement(new PiecePlacement(PiecePlacement.Mode.FIXED, placement.epoch()));
        }
        return whole.withPlacement(
                carriesKeys ? new PiecePlacement(placement.mode(), placement.epoch(), keys.get()) : placement);
    }

    /**
     * Passes on each shard's rows, and in two cases an empty piece too. Every shard gets a producer's token, so that
     * its reuse for other rows stores nothing anywhere. Every shard with a weight gets Kafka offsets, so that it drops
     * their rows if they come again under other weights.
     */
    private void split(Piece whole, RowGrouping shards, ObjIntConsumer<Piece> receiver) {
        boolean hasToken = whole.identity().kind() == BlockIdentity.Kind.GIVEN;
        boolean hasOffsets = whole.offsets().size() > 0;
        shards.split(whole, whole::gather, (piece, group) -> {
            if (piece.rows().rows() > 0
                    || hasToken
                    || (hasOffsets && slots.weights().get(group) > 0)) {
                receiver.accept(piece, group + 1);
            }
        });
    }

    private static @Nullable CompiledExpression keyOf(Insert insert) {
        if (!(insert.table() instanceof DistributedTable table)) {
            return null;
        }
        table.refusals().checkRouting();
        if (table.shardingKey().isEmpty() && !insert.settings().get(InsertSettings.ONE_RANDOM_SHARD)) {
            throw ErrorCode.STORAGE_REQUIRES_PARAMETER.exception(
                    "Table " + table.name() + " has several shards and no sharding key."
                            + " Give it one, or set insert_shard_id or insert_distributed_one_random_shard");
        }
        return table.shardingKey().orElse(null);
    }

    /**
     * Checks the rows against the local table, so that values which a shard would refuse are refused before the ack. A
     * block with a producer's token also gets the list of its partitions.
     */
    private Piece withPartitions(Piece whole) {
        LocalTable storage = insert.localTable();
        Block rows = PieceDefaults.preview(storage, whole);
        storage.sortKey().check(rows);
        List<String> partitions = storage.partitionKey()
                .split(rows, Insert.partitionLimit(insert.settings()))
                .ids();
        return whole.identity().kind() == BlockIdentity.Kind.GIVEN
                ? whole.withIdentity(whole.identity().withPartitions(partitions))
                : whole;
    }
}

package io.shardgate.gateway.delivery.admin;

import io.shardgate.block.InputBlock;
import io.shardgate.block.OmissionMasks;
import io.shardgate.cluster.ClusterView;
import io.shardgate.gateway.queue.QueueKey;
import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.Receipt;
import io.shardgate.protocol.Piece;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.type.Field;
import java.util.List;
import java.util.Map;

/** Inserts parked rows whose local table is gone into the table that now has the name which the producer used. */
final class ParkedPieceRerouter {
    private final ClusterView cluster;
    private final InsertService inserts;

    ParkedPieceRerouter(ClusterView cluster, InsertService inserts) {
        this.cluster = cluster;
        this.inserts = inserts;
    }

    /** Whether the piece's table is gone, and there is another to take its rows. */
    boolean appliesTo(QueueKey queue, Piece piece) {
        return isTableGone(piece) && cluster.schema().tables().containsKey(queue.table());
    }

    boolean isTableGone(Piece piece) {
        return piece.tableIn(cluster.schema()).isEmpty();
    }

    /**
     * Inserts the rows under a deduplication token. So they are stored once even if the piece has a second copy, or the
     * gateway crashes before it has deleted the piece.
     */
    Receipt insert(QueueKey queue, Piece piece) {
        TableColumns columns = cluster.schema().table(queue.table()).columns();
        List<String> insertable = columns.implicitColumnList(true);
        InputBlock rows = OmissionMasks.split(piece.rows()
                .withoutColumns(name -> columns.handover().computed().contains(name)
                        || (columns.positionOf(name) >= 0 && !insertable.contains(name))));

        Hash128 token = piece.identity()
                .inEpoch(queue.epoch())
                .token()
                .combine(piece.identity().digest())
                .combine(queue.shard());
        Settings settings = StatementSettings.DEFAULTS
                .with(piece.settings())
                .with(Map.of(InsertSettings.TOKEN.name(), "replay " + token, InsertSettings.ASYNC.name(), "0"));
        List<String> names = rows.block().fields().stream().map(Field::name).toList();
        return inserts.fromRows(new InsertRequest(queue.table(), names, settings, true), rows);
    }
}

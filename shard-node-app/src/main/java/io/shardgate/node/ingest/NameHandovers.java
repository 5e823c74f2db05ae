package io.shardgate.node.ingest;

import io.shardgate.block.Block;
import io.shardgate.error.ShardgateException;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.history.NameHandover;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Recognises a retry across a {@link NameHandover}, after which the two tries of one insert belong to two tables. Each
 * try therefore looks for the other's block IDs in the other table, whichever of them arrives first.
 *
 * <p>Only a producer's token proves a retry here. Equal rows do not, because a job that fills a staging table and
 * exchanges it sends the same rows to the same name in every round, and must not get an empty table.
 */
final class NameHandovers {
    private final Schema schema;
    private final Map<UUID, Optional<LocalTable>> tables = new ConcurrentHashMap<>();

    NameHandovers(Schema schema) {
        this.schema = schema;
    }

    /** Returns the writes that the piece would be in the tables which had its name just before or after its own. */
    List<TableWrite> otherTriesOf(Piece piece, TableWrite write) {
        List<NameHandover> handovers = schema.history().handovers();
        if (handovers.isEmpty() || piece.identity().kind() != BlockIdentity.Kind.GIVEN) {
            return List.of();
        }
        UUID own = write.table().id();
        return handovers.stream()
                .filter(each -> each.name().equals(piece.table())
                        && (each.from().equals(own) || each.to().equals(own)))
                .map(each -> each.from().equals(own) ? each.to() : each.from())
                .distinct()
                .flatMap(id -> tables.computeIfAbsent(id, this::find).stream())
                .flatMap(other -> writeTo(other, piece, write).stream())
                .toList();
    }

    /** The other table is often dropped right after the exchange, and keeps its block IDs for an hour then. */
    private Optional<LocalTable> find(UUID id) {
        return schema.findLocal(id)
                .or(() -> schema.history()
                        .inactive()
                        .filter(table -> table.id().equals(id))
                        .findAny()
                        .map(table -> (LocalTable) SchemaCodec.decodeTable(table.definition())));
    }

    private Optional<TableWrite> writeTo(LocalTable other, Piece piece, TableWrite write) {
        try {
            Block rows = TableWritePreparer.columnsFor(
                    other, piece.mappedTo(write.table()).rows());
            Piece redirected = piece.withRows(other.columns().withOwnIds(rows))
                    .withIdentity(piece.identity().withPartitions(List.of()));
            return Optional.of(TableWrite.of(schema, other, redirected, write.settings()));
        } catch (ShardgateException misfit) {
            // The other table could not have stored these rows.
            return Optional.empty();
        }
    }
}

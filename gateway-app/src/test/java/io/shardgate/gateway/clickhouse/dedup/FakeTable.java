package io.shardgate.gateway.clickhouse.dedup;

import io.shardgate.column.LongColumn;
import io.shardgate.gateway.clickhouse.dedup.evidence.Footprint;
import io.shardgate.gateway.clickhouse.dedup.evidence.StoredRows;
import io.shardgate.gateway.clickhouse.delivery.RetryFilter.Confirmation;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.protocol.Piece;
import io.shardgate.sql.ast.TableName;
import java.net.URI;
import java.time.Duration;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A table of numbers on several shards. It stores each token once, and knows exactly which batches it still has. */
final class FakeTable implements StoredRows {
    static final TableName NAME = new TableName("db", "events");

    private record Insert(Destination destination, List<Long> rows) {}

    private final Map<String, Insert> inserts = new LinkedHashMap<>();

    /** The batch's token stands in for the server's address, and comes back in the footprint. */
    static URI serverFor(String token) {
        return URI.create(token);
    }

    static List<Long> rowsOf(Piece piece) {
        LongColumn column = (LongColumn) piece.rows().column(0);
        return IntStream.range(0, column.size()).mapToObj(column::get).toList();
    }

    void insert(String token, Destination destination, List<Long> rows) {
        inserts.putIfAbsent(token, new Insert(destination, rows));
    }

    void truncate() {
        inserts.clear();
    }

    List<Long> rows() {
        return inserts.values().stream()
                .flatMap(insert -> insert.rows().stream())
                .toList();
    }

    @Override
    public Optional<Footprint> footprintOf(
            TableName table, URI server, Duration sinceSealed, Optional<Confirmation> confirmation) {
        return Optional.of(new Footprint(server.toString(), true, List.of()));
    }

    @Override
    public Inspection inspect(TableName table) {
        return new Inspection() {
            @Override
            public BitSet keptRows(
                    Destination earlier, Footprint footprint, Piece piece, BitSet candidates, boolean hadSameRows) {
                return mayKeepAny(earlier, footprint) ? candidates : new BitSet();
            }

            @Override
            public boolean mayKeepAny(Destination earlier, Footprint footprint) {
                return inserts.containsKey(footprint.replica());
            }

            @Override
            public boolean lacks(Destination destination, Piece piece) {
                return Collections.disjoint(rows(), rowsOf(piece));
            }
        };
    }
}

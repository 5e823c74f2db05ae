package io.shardgate.node.ingest;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.node.fixture.TestReplica;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Commits rows for the tests of other packages. */
public final class TestInserts {
    private TestInserts() {}

    /** Inserts rows whose values are all integers or times. */
    public static void insert(TestReplica replica, String table, long[]... rows) {
        insert(replica, table, Map.of(), rows);
    }

    public static void insert(TestReplica replica, String table, Map<String, String> settings, long[]... rows) {
        List<Column> columns = IntStream.range(0, rows[0].length)
                .<Column>mapToObj(i ->
                        new LongColumn(Stream.of(rows).mapToLong(row -> row[i]).toArray()))
                .toList();
        TestPieces pieces = new TestPieces(replica.store().cluster().schema());
        UUID source = TimeAndRandom.current().newId();
        Piece piece = TestPieces.with(pieces.piece(table, columns), settings, Piece.NO_OFFSETS);
        assertThat(pieces.commit(replica, pieces.batch(source, 0, piece)))
                .singleElement()
                .isInstanceOf(PieceOutcome.Applied.class);
    }
}

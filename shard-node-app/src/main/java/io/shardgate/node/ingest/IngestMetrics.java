package io.shardgate.node.ingest;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.protocol.PieceOutcome;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Counts pieces and rows by their outcome. */
final class IngestMetrics {
    private final Map<String, Counter> pieces = new HashMap<>();
    private final Map<String, Counter> rows = new HashMap<>();

    IngestMetrics(MeterRegistry registry) {
        for (String outcome : List.of("stored", "duplicate", "conflict", "resent", "refused", "deferred", "unknown")) {
            pieces.put(
                    outcome,
                    Counter.builder("shardgate.node.pieces")
                            .description("Pieces that this node decided on")
                            .tag("outcome", outcome)
                            .register(registry));
            rows.put(
                    outcome,
                    Counter.builder("shardgate.node.rows")
                            .description("Rows that this node decided on")
                            .tag("outcome", outcome)
                            .register(registry));
        }
    }

    void count(int pieceRows, PieceOutcome outcome) {
        if (outcome instanceof PieceOutcome.Applied applied) {
            String dropped = applied.conflict() ? "conflict" : "duplicate";
            add(rows, "stored", applied.storedRows());
            add(rows, dropped, applied.duplicateRows());
            add(pieces, applied.duplicateRows() > 0 ? dropped : "stored", pieceRows > 0 ? 1 : 0);
        } else {
            add(rows, labelOf(outcome), pieceRows);
            add(pieces, labelOf(outcome), 1);
        }
    }

    private static String labelOf(PieceOutcome outcome) {
        if (outcome instanceof PieceOutcome.AppliedBefore) {
            return "resent";
        }
        return outcome instanceof PieceOutcome.Refused
                ? "refused"
                : outcome instanceof PieceOutcome.Deferred ? "deferred" : "unknown";
    }

    private static void add(Map<String, Counter> counters, String outcome, long amount) {
        requireNonNull(counters.get(outcome)).increment((double) amount);
    }
}

package io.shardgate.gateway.clickhouse.monitoring;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.ShardWriter;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.PieceOutcome;
import java.util.List;

/** Counts the rows that another writer sends, by their outcome. Our own nodes count these themselves. */
public final class MeteredWriter implements ShardWriter {
    private final ShardWriter writer;
    private final Counter stored;
    private final Counter duplicate;
    private final Counter conflict;
    private final Counter resent;
    private final Counter refused;
    private final Counter deferred;
    private final Counter unknown;

    public MeteredWriter(ShardWriter writer, MeterRegistry registry) {
        this.writer = writer;
        stored = counter(registry, "stored");
        duplicate = counter(registry, "duplicate");
        conflict = counter(registry, "conflict");
        resent = counter(registry, "resent");
        refused = counter(registry, "refused");
        deferred = counter(registry, "deferred");
        unknown = counter(registry, "unknown");
    }

    @Override
    public List<PieceOutcome> send(Destination to, Batch batch) {
        List<PieceOutcome> outcomes = writer.send(to, batch);
        for (int i = 0; i < outcomes.size(); i++) {
            count(batch.items().get(i).piece().rows(), outcomes.get(i));
        }
        return outcomes;
    }

    private void count(int rows, PieceOutcome outcome) {
        if (outcome instanceof PieceOutcome.Applied applied) {
            stored.increment(applied.storedRows());
            (applied.conflict() ? conflict : duplicate).increment(applied.duplicateRows());
        } else if (outcome instanceof PieceOutcome.AppliedBefore) {
            resent.increment(rows);
        } else if (outcome instanceof PieceOutcome.Refused) {
            refused.increment(rows);
        } else {
            (outcome instanceof PieceOutcome.Deferred ? deferred : unknown).increment(rows);
        }
    }

    private static Counter counter(MeterRegistry registry, String outcome) {
        return Counter.builder("shardgate.delivered.rows")
                .description("Rows of inserts that the gateway has offered to ClickHouse, at each attempt")
                .tag("outcome", outcome)
                .register(registry);
    }
}

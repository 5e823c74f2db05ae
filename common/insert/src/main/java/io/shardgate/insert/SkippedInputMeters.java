package io.shardgate.insert;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Set;

/** The metrics that count the rows and fields which accepted inserts skipped. */
final class SkippedInputMeters {
    private final Meter.MeterProvider<Counter> rows;
    private final Meter.MeterProvider<Counter> fields;

    SkippedInputMeters(MeterRegistry meters) {
        rows = Counter.builder("shardgate.insert.skipped.rows")
                .description(
                        "Lines that were passed over: titles, rows of empty cells, and bad rows that the settings allow")
                .withRegistry(meters);
        fields = Counter.builder("shardgate.insert.skipped.fields")
                .description("Fields that named no column, each counted once for an insert")
                .withRegistry(meters);
    }

    Receipt counted(Receipt receipt) {
        count(receipt.table(), receipt.skippedRows(), receipt.skippedFields());
        return receipt;
    }

    void count(String table, long skippedRows, Set<String> skipped) {
        if (skippedRows > 0) {
            rows.withTag("table", table).increment((double) skippedRows);
        }
        if (!skipped.isEmpty()) {
            fields.withTag("table", table).increment(skipped.size());
        }
    }
}

package io.shardgate.gateway.clickhouse.kafka;

import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertSender;
import io.shardgate.gateway.kafka.checkpoint.RangePlan;
import io.shardgate.gateway.kafka.delivery.Decisions;
import io.shardgate.gateway.kafka.delivery.PackedRange;
import io.shardgate.gateway.kafka.delivery.RangeDelivery;
import io.shardgate.gateway.kafka.delivery.RangeTransfer;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.column.VirtualColumn;
import io.shardgate.type.Field;
import java.util.List;
import java.util.concurrent.Executor;

/**
 * Delivers Kafka ranges to ClickHouse. ClickHouse cannot drop a row by its offset. It recognises only a whole insert, by
 * its token, and only for a while. So each insert is described in the range's {@link RangeSeal} before it is sent, and
 * a gateway that reads the range again must arrive at the same rows before it may send them.
 */
public final class TokenDelivery implements RangeDelivery {
    private final ClickHouseCatalog catalog;
    private final SenderPool senders;
    private final Decisions decisions;
    private final MemoryBudget memory;
    private final Executor executor;

    public TokenDelivery(
            ClickHouseCatalog catalog,
            InsertSender.Factory senders,
            Decisions decisions,
            MemoryBudget memory,
            Executor executor) {
        this.catalog = catalog;
        this.senders = new SenderPool(senders);
        this.decisions = decisions;
        this.memory = memory;
        this.executor = executor;
    }

    /** The plan's schema version means nothing here, because each gateway numbers its own. */
    @Override
    public Reading readingOf(KafkaSource source, RangePlan plan) {
        Schema schema = catalog.schema();
        Table table = schema.table(source.table());
        // ClickHouse knows no virtual columns, so a table declares them as EPHEMERAL for its defaults to read.
        List<Field> virtual = table.columns().inputFields().stream()
                .filter(field -> table.columns().isEphemeral(field.name())
                        && VirtualColumn.named(field.name()).isPresent())
                .toList();
        SealedColumns sealed = plan.seal() == null
                ? SealedColumns.ALL
                : RangeSeal.parse(plan.seal()).columns();
        List<String> columns = source.columnsOf(table).stream()
                .filter(name -> sealed.contains(name)
                        && virtual.stream().noneMatch(field -> field.name().equals(name)))
                .toList();
        return new Reading(schema, schema.version(), columns, virtual);
    }

    @Override
    public RangeTransfer begin(PackedRange range) {
        return new TokenTransfer(new SealedRange(range, catalog, senders, decisions, memory), executor);
    }
}

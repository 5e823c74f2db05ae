package io.shardgate.config;

import io.shardgate.settings.RequestLimits;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code shardgate.limits} properties, which bound the size and the memory of requests.
 *
 * @param body the largest request body, after decompression
 * @param memory the heap that requests share; {@link HeapBudgets} has the defaults
 * @param memoryWait how long a request waits for its share
 * @param queryMemory what DuckDB may take, outside the heap
 */
@ConfigurationProperties("shardgate.limits")
public record LimitProperties(
        @DefaultValue("1GB") DataSize body,
        @DefaultValue("16MB") DataSize row,
        @DefaultValue("64") int nesting,
        @DefaultValue("256KB") DataSize statement,
        @DefaultValue("1000") int columns,
        @Nullable DataSize memory,
        @DefaultValue("25s") Duration memoryWait,
        @DefaultValue("256MB") DataSize queryMemory) {
    public LimitProperties {
        check("body", body.toBytes(), Long.MAX_VALUE);
        check("row", row.toBytes(), RequestLimits.MAX_BYTES);
        check("nesting", nesting, RequestLimits.MAX_NESTING);
        check("statement", statement.toBytes(), RequestLimits.MAX_BYTES);
        check("columns", columns, RequestLimits.MAX_COLUMNS);
        if (memory != null) {
            check("memory", memory.toBytes(), Runtime.getRuntime().maxMemory());
        }
    }

    HeapBudgets heapBudgets(boolean isGateway) {
        long heap = Runtime.getRuntime().maxMemory();
        Long bytes = memory == null ? null : memory.toBytes();
        return isGateway ? HeapBudgets.ofGateway(heap, bytes) : HeapBudgets.ofNode(heap, bytes);
    }

    public RequestLimits requestLimits() {
        return new RequestLimits((int) row.toBytes(), nesting, (int) statement.toBytes(), columns);
    }

    private static void check(String name, long value, long max) {
        if (value < 1 || value > max) {
            throw new IllegalArgumentException(
                    "shardgate.limits." + name + " must be from 1 to " + max + ", not " + value);
        }
    }
}

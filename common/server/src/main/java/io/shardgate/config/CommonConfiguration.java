package io.shardgate.config;

import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.ThreadPoolScheduler;
import io.shardgate.http.ErrorResponseAdvice;
import io.shardgate.http.RequestBodyReceiver;
import io.shardgate.http.RestInsertController;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.InsertSink;
import io.shardgate.insert.quota.InsertQuotas;
import io.shardgate.insert.skipped.SkippedRowStore;
import io.shardgate.io.DataFolder;
import io.shardgate.query.QueryEngine;
import io.shardgate.settings.RequestLimits;
import io.shardgate.store.H2Catalog;
import io.shardgate.store.RocksDbStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/**
 * The beans that every process has, whatever its shards are. Each app adds its own {@link InsertSink} and says who owns
 * the data folder. The {@link ClusterView}, the {@link Clock} and the running of statements come from
 * {@link NodeClusterConfiguration}, or from another back end.
 */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties({ZooKeeperProperties.class, ClusterProperties.class, LimitProperties.class})
@Import({
    ClickHouseHttpConfiguration.class,
    RestInsertController.class,
    ErrorResponseAdvice.class,
    GaugeConfiguration.class,
    CommonHealthConfiguration.class,
    QueryLogConfiguration.class,
    SecurityConfiguration.class,
    SkippedRowConfiguration.class,
    TcpConfiguration.class,
    UserReloadConfiguration.class,
    WebServerConfiguration.class
})
public class CommonConfiguration {
    @Bean
    ThreadPoolScheduler scheduler() {
        return new ThreadPoolScheduler("shardgate");
    }

    @Bean
    DataFolder dataFolder(@Value("${shardgate.data-dir}") String path, DataFolder.Owner owner) throws IOException {
        return DataFolder.open(Path.of(path), owner);
    }

    @Bean
    H2Catalog catalog(DataFolder folder) {
        return new H2Catalog(folder.resolve("catalog"), folder.damaged());
    }

    @Bean
    RocksDbStore blockIds(DataFolder folder) {
        return new RocksDbStore(folder.resolve("block-ids"));
    }

    @Bean
    HeapBudgets heapBudgets(LimitProperties limits, DataFolder.Owner owner) {
        return limits.heapBudgets(owner.shard() == 0);
    }

    @Bean
    MemoryBudget memoryBudget(LimitProperties limits, HeapBudgets heap) {
        return new MemoryBudget(heap.requests(), limits.memoryWait());
    }

    @Bean
    RequestLimits requestLimits(LimitProperties limits) {
        return limits.requestLimits();
    }

    @Bean
    InsertQuotas insertQuotas(MeterRegistry meters) {
        return new InsertQuotas(meters);
    }

    @Bean
    RequestBodyReceiver requestBodyReceiver(
            DataFolder folder, LimitProperties limits, HeapBudgets heap, InsertQuotas quotas) {
        return new RequestBodyReceiver(
                folder.scratch(),
                limits.body().toBytes(),
                new MemoryBudget(heap.decoders(), limits.memoryWait()),
                quotas);
    }

    @Bean
    InsertService inserts(
            ClusterView cluster,
            InsertSink sink,
            MemoryBudget memory,
            RequestLimits limits,
            MeterRegistry meters,
            Clock clock,
            InsertQuotas quotas,
            SkippedRowStore skippedRows) {
        return new InsertService(cluster, sink, memory, limits, meters, clock, quotas, skippedRows);
    }

    @Bean
    QueryEngine queryEngine(DataFolder folder, LimitProperties limits) {
        return new QueryEngine(
                folder.scratch().resolve("queries"),
                List.of(folder.parts()),
                limits.queryMemory().toBytes());
    }
}

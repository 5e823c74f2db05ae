package io.shardgate.config;

import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.client.NodeClient;
import io.shardgate.client.NodeClientCredentials;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.membership.ClusterClock;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.membership.DdlExecutor;
import io.shardgate.cluster.membership.GatewayRegistry;
import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.concurrent.ThreadPoolScheduler;
import io.shardgate.http.ClickHouseController;
import io.shardgate.http.ErrorResponseAdvice;
import io.shardgate.http.RequestBodyReceiver;
import io.shardgate.http.RestInsertController;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.InsertSink;
import io.shardgate.interpreter.CommandHandler;
import io.shardgate.interpreter.Interpreter;
import io.shardgate.interpreter.QueryInterpreter;
import io.shardgate.interpreter.SchemaSystemTables;
import io.shardgate.interpreter.ShardCommandDispatcher;
import io.shardgate.interpreter.StatementValidator;
import io.shardgate.interpreter.SystemTableProvider;
import io.shardgate.interpreter.TableSource;
import io.shardgate.io.DataFolder;
import io.shardgate.query.QueryEngine;
import io.shardgate.settings.RequestLimits;
import io.shardgate.store.Catalog;
import io.shardgate.store.H2Catalog;
import io.shardgate.store.RocksDbStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/**
 * The beans that a gateway and a node both have. Each app adds its own {@link InsertSink}, {@link TableSource} and
 * {@link CommandHandler}, and says who owns the data folder.
 */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties({ZooKeeperProperties.class, ClusterProperties.class, LimitProperties.class})
@Import({
    ClickHouseController.class,
    RestInsertController.class,
    ErrorResponseAdvice.class,
    GaugeConfiguration.class,
    CommonHealthConfiguration.class,
    SecurityConfiguration.class,
    WebServerConfiguration.class
})
public class CommonConfiguration {
    @Bean
    ClusterClock.WallClock wallClock() {
        return Instant::now;
    }

    @Bean
    ClusterClock clusterClock(CuratorZnodeStore znodes, DataFolder folder, ClusterClock.WallClock own) {
        return new ClusterClock(znodes, folder.id(), own);
    }

    @Bean
    Clock clock(ClusterClock time) {
        return time.withZone(ZoneOffset.UTC);
    }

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
    GatewayRegistry gatewayRegistry(CuratorZnodeStore znodes) {
        return new GatewayRegistry(znodes);
    }

    @Bean
    CuratorZnodeStore znodeStore(ZooKeeperProperties zooKeeper, ClusterProperties cluster) {
        return new CuratorZnodeStore(
                zooKeeper.connect(), zooKeeper.sessionTimeout(), zooKeeper.password(), cluster.name());
    }

    @Bean
    ClusterMembership membership(
            CuratorZnodeStore znodes, Catalog catalog, ClusterClock clock, DataFolder folder, Scheduler scheduler)
            throws IOException {
        return new ClusterMembership(znodes, catalog, clock, folder.root(), folder.id(), scheduler);
    }

    @Bean
    NodeClient nodeClient(ClusterView cluster, NodeClientCredentials credentials, Scheduler scheduler) {
        return new NodeClient(cluster, credentials, scheduler);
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
    RequestBodyReceiver requestBodyReceiver(DataFolder folder, LimitProperties limits, HeapBudgets heap) {
        return new RequestBodyReceiver(
                folder.scratch(), limits.body().toBytes(), new MemoryBudget(heap.decoders(), limits.memoryWait()));
    }

    @Bean
    InsertService inserts(
            ClusterView cluster,
            InsertSink sink,
            MemoryBudget memory,
            RequestLimits limits,
            MeterRegistry meters,
            Clock clock) {
        return new InsertService(cluster::schema, sink, memory, limits, meters, clock);
    }

    @Bean
    QueryEngine queryEngine(DataFolder folder, LimitProperties limits) {
        return new QueryEngine(
                folder.scratch().resolve("queries"),
                List.of(folder.parts()),
                limits.queryMemory().toBytes());
    }

    @Bean
    SchemaSystemTables schemaSystemTables(ClusterView cluster, ClusterProperties properties) {
        return new SchemaSystemTables(cluster, properties.names());
    }

    @Bean
    QueryInterpreter queries(
            QueryEngine engine,
            ClusterView cluster,
            TableSource tables,
            List<SystemTableProvider> system,
            Clock clock) {
        return new QueryInterpreter(engine, cluster::schema, tables, system, clock);
    }

    @Bean
    DdlExecutor ddlExecutor(ClusterMembership membership, CuratorZnodeStore znodes) {
        return new DdlExecutor(membership, znodes);
    }

    @Bean
    Interpreter interpreter(
            ClusterProperties cluster,
            ClusterMembership membership,
            DdlExecutor ddl,
            QueryInterpreter queries,
            InsertService inserts,
            CommandHandler queueCommands,
            NodeClient nodeClient,
            Scheduler scheduler,
            MemoryBudget memory,
            RequestLimits limits) {
        return new Interpreter(
                new StatementValidator(cluster.names(), limits.columns()),
                membership,
                ddl,
                queries,
                inserts,
                queueCommands,
                new ShardCommandDispatcher(membership, nodeClient, scheduler),
                memory);
    }
}

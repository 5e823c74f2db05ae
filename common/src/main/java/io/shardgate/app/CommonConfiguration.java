package io.shardgate.app;

import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.cluster.ClusterClock;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.GatewayRegistry;
import io.shardgate.cluster.Keeper;
import io.shardgate.cluster.Membership;
import io.shardgate.cluster.SchemaEditor;
import io.shardgate.disk.Catalog;
import io.shardgate.disk.DataFolder;
import io.shardgate.disk.H2Catalog;
import io.shardgate.disk.RocksStore;
import io.shardgate.http.ClickHouseController;
import io.shardgate.http.DirectRoute;
import io.shardgate.http.DirectRoutes;
import io.shardgate.http.Failures;
import io.shardgate.http.RequestBodies;
import io.shardgate.http.RowsController;
import io.shardgate.http.connector.LingeringProtocol;
import io.shardgate.insert.InsertSink;
import io.shardgate.insert.Inserts;
import io.shardgate.peer.PeerClient;
import io.shardgate.peer.PeerCredentials;
import io.shardgate.query.QueryEngine;
import io.shardgate.settings.RequestLimits;
import io.shardgate.statement.Commands;
import io.shardgate.statement.Interpreter;
import io.shardgate.statement.Queries;
import io.shardgate.statement.SchemaTables;
import io.shardgate.statement.ShardCommands;
import io.shardgate.statement.SystemTables;
import io.shardgate.statement.TableSource;
import io.shardgate.work.MemoryBudget;
import io.shardgate.work.Scheduler;
import io.shardgate.work.Threads;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.tomcat.servlet.TomcatServletWebServerFactory;
import org.springframework.boot.web.server.WebServerFactoryCustomizer;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.Ordered;
import org.springframework.web.servlet.HandlerExceptionResolver;

/** What a gateway and a node are both made of. Each app adds its owner, sink, tables and commands. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties({ZooKeeperProperties.class, ClusterProperties.class, LimitProperties.class})
@Import({
    ClickHouseController.class,
    RowsController.class,
    Failures.class,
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
    ClusterClock clusterClock(Keeper keeper, DataFolder folder, ClusterClock.WallClock own) {
        return new ClusterClock(keeper, folder.id(), own);
    }

    @Bean
    Clock clock(ClusterClock time) {
        return time.withZone(ZoneOffset.UTC);
    }

    @Bean
    Threads scheduler() {
        return new Threads("shardgate");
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
    RocksStore blockIds(DataFolder folder) {
        return new RocksStore(folder.resolve("block-ids"));
    }

    @Bean
    GatewayRegistry gatewayRegistry(Keeper keeper) {
        return new GatewayRegistry(keeper);
    }

    @Bean
    Keeper keeper(ZooKeeperProperties zooKeeper, ClusterProperties cluster) {
        return new Keeper(zooKeeper.connect(), zooKeeper.sessionTimeout(), zooKeeper.password(), cluster.name());
    }

    @Bean
    Membership membership(Keeper keeper, Catalog catalog, ClusterClock clock, DataFolder folder, Scheduler scheduler)
            throws IOException {
        return new Membership(keeper, catalog, clock, folder.root(), folder.id(), scheduler);
    }

    @Bean
    PeerClient peerClient(ClusterView cluster, PeerCredentials credentials, Scheduler scheduler) {
        return new PeerClient(cluster, credentials, scheduler);
    }

    @Bean
    HeapShares heapShares(LimitProperties limits, DataFolder.Owner owner) {
        return limits.heapShares(owner.shard() == 0);
    }

    @Bean
    MemoryBudget memoryBudget(LimitProperties limits, HeapShares heap) {
        return new MemoryBudget(heap.requests(), limits.memoryWait());
    }

    @Bean
    RequestLimits requestLimits(LimitProperties limits) {
        return limits.ofRequests();
    }

    @Bean
    RequestBodies requestBodies(DataFolder folder, LimitProperties limits, HeapShares heap) {
        return new RequestBodies(
                folder.scratch(), limits.body().toBytes(), new MemoryBudget(heap.decoders(), limits.memoryWait()));
    }

    @Bean
    static WebServerFactoryCustomizer<TomcatServletWebServerFactory> lingering() {
        return factory -> factory.setProtocol(LingeringProtocol.class.getName());
    }

    /** Right after the guard. */
    @Bean
    FilterRegistrationBean<DirectRoutes> directRoutes(
            List<DirectRoute> routes, @Qualifier("handlerExceptionResolver") HandlerExceptionResolver failures) {
        FilterRegistrationBean<DirectRoutes> registration =
                new FilterRegistrationBean<>(new DirectRoutes(routes, failures));
        registration.setOrder(Ordered.HIGHEST_PRECEDENCE + 2);
        return registration;
    }

    @Bean
    Inserts inserts(
            ClusterView cluster,
            InsertSink sink,
            MemoryBudget memory,
            RequestLimits limits,
            MeterRegistry meters,
            Clock clock) {
        return new Inserts(cluster::schema, sink, memory, limits, meters, clock);
    }

    @Bean
    QueryEngine queryEngine(DataFolder folder, LimitProperties limits) {
        return new QueryEngine(
                folder.scratch().resolve("queries"),
                List.of(folder.parts()),
                limits.queryMemory().toBytes());
    }

    @Bean
    SchemaTables schemaTables(ClusterView cluster, ClusterProperties properties) {
        return new SchemaTables(cluster, properties.name());
    }

    @Bean
    Queries queries(
            QueryEngine engine, ClusterView cluster, TableSource tables, List<SystemTables> system, Clock clock) {
        return new Queries(engine, cluster::schema, tables, system, clock);
    }

    @Bean
    SchemaEditor schemaEditor(Membership membership, Keeper keeper) {
        return new SchemaEditor(membership, keeper);
    }

    @Bean
    Interpreter interpreter(
            ClusterProperties cluster,
            Membership membership,
            SchemaEditor editor,
            Queries queries,
            Inserts inserts,
            Commands queueCommands,
            PeerClient peers,
            Scheduler scheduler,
            MemoryBudget memory,
            RequestLimits limits) {
        return new Interpreter(
                cluster.name(),
                membership,
                editor,
                queries,
                inserts,
                queueCommands,
                new ShardCommands(membership, peers, scheduler),
                memory,
                limits);
    }
}

package io.shardgate.config;

import io.shardgate.client.CommandSender;
import io.shardgate.client.CommandTransport;
import io.shardgate.client.NodeClient;
import io.shardgate.client.NodeClientCredentials;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.GatewayDrain;
import io.shardgate.cluster.membership.ClusterClock;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.membership.DdlExecutor;
import io.shardgate.cluster.membership.DroppedTableExpiry;
import io.shardgate.cluster.membership.GatewayRegistry;
import io.shardgate.cluster.membership.ZooKeeperGatewayDrain;
import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.http.InsertGuard;
import io.shardgate.http.InterpretingRunner;
import io.shardgate.http.RequestBodyReceiver;
import io.shardgate.http.StatementRunner;
import io.shardgate.insert.InsertService;
import io.shardgate.interpreter.ActivityInterpreter;
import io.shardgate.interpreter.CommandHandler;
import io.shardgate.interpreter.FeatureTables;
import io.shardgate.interpreter.Interpreter;
import io.shardgate.interpreter.MutationInterpreter;
import io.shardgate.interpreter.QueryInterpreter;
import io.shardgate.interpreter.SchemaSystemTables;
import io.shardgate.interpreter.ShardCommandDispatcher;
import io.shardgate.interpreter.StatementValidator;
import io.shardgate.interpreter.SystemTableProvider;
import io.shardgate.interpreter.TableSource;
import io.shardgate.io.DataFolder;
import io.shardgate.query.QueryEngine;
import io.shardgate.querylog.Activity;
import io.shardgate.querylog.QueryLog;
import io.shardgate.settings.RequestLimits;
import io.shardgate.store.Catalog;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/**
 * The beans of a member of a cluster of Shardgate's own nodes: ZooKeeper, the cluster's clock, calls to nodes and the
 * running of statements. Each app adds its own {@link TableSource} and {@link CommandHandler}.
 */
@Configuration(proxyBeanMethods = false)
@Import({NodeClusterHealthConfiguration.class, PeerCredentialsConfiguration.class})
public class NodeClusterConfiguration {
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
    GatewayRegistry gatewayRegistry(CuratorZnodeStore znodes) {
        return new GatewayRegistry(znodes);
    }

    @Bean
    CuratorZnodeStore znodeStore(ZooKeeperProperties zooKeeper, ClusterProperties cluster, SslBundles bundles) {
        return zooKeeper.open(bundles, List.of(cluster.name()));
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
    FeatureTables featureTables() {
        return new FeatureTables();
    }

    @Bean
    QueryInterpreter queries(
            QueryEngine engine,
            ClusterView cluster,
            TableSource tables,
            List<SystemTableProvider> providers,
            ClusterProperties properties,
            Clock clock) {
        SchemaSystemTables system = new SchemaSystemTables(cluster, properties.names(), providers);
        return new QueryInterpreter(engine, cluster::schema, tables, system.withOthers(), clock);
    }

    @Bean
    DdlExecutor ddlExecutor(ClusterMembership membership, CuratorZnodeStore znodes) {
        return new DdlExecutor(membership, znodes);
    }

    @Bean(initMethod = "start")
    DroppedTableExpiry droppedTableExpiry(
            ClusterMembership membership, DdlExecutor ddl, Clock clock, Scheduler scheduler) {
        return new DroppedTableExpiry(membership, ddl, clock, scheduler);
    }

    @Bean
    GatewayDrain gatewayDrain(ClusterMembership membership, CuratorZnodeStore znodes) {
        return new ZooKeeperGatewayDrain(membership, znodes);
    }

    @Bean
    StatementRunner statementRunner(
            Interpreter interpreter, RequestBodyReceiver receiver, RequestLimits limits, DataFolder folder) {
        return new InterpretingRunner(interpreter, receiver, limits, folder.scratch());
    }

    /** The nodes have no grants of their own, so the roles decide. */
    @Bean
    InsertGuard insertGuard() {
        return (caller, insert) -> {};
    }

    @Bean
    MutationInterpreter mutationInterpreter(
            ClusterMembership membership,
            QueryInterpreter queries,
            GatewayDrain drain,
            NodeClient nodeClient,
            Scheduler scheduler,
            Clock clock) {
        CommandSender sender = new CommandSender(membership, CommandTransport.overHttp(nodeClient), scheduler);
        return new MutationInterpreter(membership, queries, drain, sender, clock);
    }

    @Bean
    Interpreter interpreter(
            ClusterProperties cluster,
            ClusterMembership membership,
            DdlExecutor ddl,
            GatewayDrain drain,
            QueryInterpreter queries,
            InsertService inserts,
            CommandHandler queueCommands,
            Activity activity,
            QueryLog log,
            MutationInterpreter mutations,
            NodeClient nodeClient,
            Scheduler scheduler,
            MemoryBudget memory,
            RequestLimits limits) {
        return new Interpreter(
                new StatementValidator(cluster.names(), limits.columns()),
                membership,
                ddl,
                drain,
                queries,
                inserts,
                queueCommands,
                new ShardCommandDispatcher(membership, CommandTransport.overHttp(nodeClient), drain, scheduler),
                mutations,
                new ActivityInterpreter(activity, log, queries),
                memory);
    }
}

package io.shardgate.gateway.clickhouse.config;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.auth.Credentials;
import io.shardgate.client.HttpConnections;
import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.config.ConfiguredUsers;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.proxy.OwnStatements;
import io.shardgate.gateway.clickhouse.proxy.PassThroughRunner;
import io.shardgate.gateway.clickhouse.proxy.QueuedRows;
import io.shardgate.gateway.clickhouse.proxy.RemoteStatements;
import io.shardgate.gateway.clickhouse.proxy.access.AccessPolicy;
import io.shardgate.gateway.clickhouse.proxy.access.Caller;
import io.shardgate.gateway.clickhouse.proxy.access.CallersOwnAccounts;
import io.shardgate.gateway.clickhouse.proxy.access.ConfiguredLogins;
import io.shardgate.gateway.clickhouse.proxy.access.DeliveryAccount;
import io.shardgate.gateway.clickhouse.proxy.access.RememberedAnswers;
import io.shardgate.gateway.clickhouse.proxy.relay.NativePorts;
import io.shardgate.gateway.clickhouse.proxy.upstream.Servers;
import io.shardgate.gateway.config.backend.BackEnd;
import io.shardgate.gateway.config.backend.ConditionalOnBackEnd;
import io.shardgate.gateway.delivery.background.SenderSupervisor;
import io.shardgate.gateway.peers.Gateways;
import io.shardgate.http.InsertGuard;
import io.shardgate.http.RequestBodyReceiver;
import io.shardgate.http.StatementRunner;
import io.shardgate.http.server.ThreadQuotas;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.quota.InsertQuotas;
import io.shardgate.interpreter.CommandHandler;
import io.shardgate.interpreter.SystemTableProvider;
import io.shardgate.io.DataFolder;
import io.shardgate.query.QueryEngine;
import io.shardgate.security.reload.Reloadable;
import io.shardgate.settings.RequestLimits;
import io.shardgate.store.Catalog;
import java.net.URI;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;

/** The beans that pass statements through to ClickHouse, and that decide who may insert. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBackEnd(BackEnd.CLICKHOUSE)
@EnableConfigurationProperties(PassThroughConfiguration.LoginProperties.class)
class PassThroughConfiguration {

    /** @param logins the ClickHouse account of each of the gateway's users */
    @ConfigurationProperties("shardgate.clickhouse")
    record LoginProperties(@DefaultValue Map<String, ConfiguredLogins.Login> logins) {}

    @Bean
    Servers statementServers(ClickHouseProperties clickHouse, ClickHouseCatalog catalog, HttpConnections connections) {
        return new Servers(clickHouse.servers(), url -> seemsDown(url, catalog), connections);
    }

    @Bean
    NativePorts nativePorts(Servers servers, ClickHouseProperties clickHouse, SslBundles bundles) {
        Credentials delivery = new Credentials(clickHouse.user(), clickHouse.password());
        return new NativePorts(servers, clickHouse.tcpPortsByServer(), delivery, clickHouse.tls(bundles));
    }

    @Bean
    AccessPolicy accessPolicy(
            ClickHouseProperties clickHouse,
            LoginProperties properties,
            ConfigurableEnvironment environment,
            Servers servers,
            Catalog catalog,
            DataFolder folder) {
        Set<String> users = ConfiguredUsers.in(environment).names();
        checkBelongTo(users, properties);
        DeliveryAccount delivery = new DeliveryAccount(
                new Credentials(clickHouse.user(), clickHouse.password()),
                environment.containsProperty("shardgate.clickhouse.user"));
        return users.isEmpty()
                ? new CallersOwnAccounts(delivery, servers, new RememberedAnswers(catalog, folder.id()))
                : new ConfiguredLogins(properties.logins(), delivery);
    }

    @Bean
    Reloadable reloadableLogins(AccessPolicy access) {
        return configuration -> {
            LoginProperties properties =
                    Binder.get(configuration).bindOrCreate("shardgate.clickhouse", LoginProperties.class);
            checkBelongTo(ConfiguredUsers.in(configuration).names(), properties);
            return access instanceof ConfiguredLogins logins ? logins.prepare(properties.logins()) : () -> {};
        };
    }

    @Bean
    InsertGuard insertGuard(AccessPolicy access) {
        return (request, insert) -> access.checkInsert(Caller.of(request), insert);
    }

    @Bean
    OwnStatements ownStatements(
            ClusterView cluster,
            InsertService inserts,
            CommandHandler queueCommands,
            QueryEngine engine,
            List<SystemTableProvider> system,
            AccessPolicy access,
            MemoryBudget memory,
            Clock clock) {
        return new OwnStatements(cluster, inserts, queueCommands, engine, system, access, memory, clock);
    }

    @Bean
    QueuedRows queuedRows(SenderSupervisor senders, ClusterView cluster, Gateways gateways) {
        return new QueuedRows(senders, cluster, gateways);
    }

    @Bean
    RemoteStatements remoteStatements(
            Servers servers,
            AccessPolicy access,
            QueuedRows queued,
            ClickHouseCatalog catalog,
            ThreadQuotas quotas,
            InsertQuotas insertQuotas,
            MeterRegistry meters) {
        RemoteStatements remote =
                new RemoteStatements(servers, access, queued, catalog::refresh, insertQuotas, quotas.passedThrough());
        Gauge.builder("shardgate.clickhouse.statements.running", remote, RemoteStatements::running)
                .description("Statements that have been passed through to ClickHouse, and have not ended")
                .register(meters);
        return remote;
    }

    @Bean
    StatementRunner statementRunner(
            OwnStatements own,
            RemoteStatements remote,
            NativePorts nativePorts,
            ClickHouseCatalog catalog,
            RequestBodyReceiver receiver,
            RequestLimits limits,
            DataFolder folder) {
        return new PassThroughRunner(own, remote, nativePorts, catalog, receiver, limits, folder.scratch());
    }

    private static void checkBelongTo(Set<String> users, LoginProperties properties) {
        for (String name : properties.logins().keySet()) {
            if (!users.contains(name)) {
                throw ErrorCode.BAD_ARGUMENTS.exception("shardgate.clickhouse.logins." + name
                        + " belongs to no user. Add shardgate.security.users." + name);
            }
        }
    }

    private static boolean seemsDown(URI url, ClickHouseCatalog catalog) {
        try {
            return catalog.topology().replicas().stream()
                    .anyMatch(replica -> replica.url().equals(url.toString()) && !catalog.isAlive(replica));
        } catch (ShardgateException notKnownYet) {
            return false;
        }
    }
}

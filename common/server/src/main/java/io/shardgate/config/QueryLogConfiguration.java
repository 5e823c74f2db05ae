package io.shardgate.config;

import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ShardgateException;
import io.shardgate.http.RequestTracking;
import io.shardgate.http.StatementRunner;
import io.shardgate.io.DataFolder;
import io.shardgate.querylog.Activity;
import io.shardgate.querylog.ProcessList;
import io.shardgate.querylog.QueryLog;
import io.shardgate.querylog.QueryLogFiles;
import io.shardgate.querylog.tables.ActivityTables;
import io.shardgate.sql.ast.TableName;
import java.time.Clock;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** The list of running statements and the query log. Each app adds the {@link Activity} that it answers for. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(QueryLogProperties.class)
class QueryLogConfiguration {
    @Bean
    QueryLog queryLog(
            QueryLogProperties limits,
            DataFolder folder,
            ClusterView cluster,
            Clock clock,
            Scheduler scheduler,
            MeterRegistry meters) {
        QueryLogFiles files =
                new QueryLogFiles(folder.resolve("query-log"), limits.maxSize().toBytes(), limits.maxAge());
        return new QueryLog(files, clock, scheduler, meters, table -> exists(table, cluster));
    }

    @Bean
    ProcessList processList(QueryLog log, Clock clock, Scheduler scheduler) {
        return new ProcessList(log, clock, scheduler);
    }

    @Bean
    ActivityTables activityTables(Activity activity, Clock clock, DataFolder.Owner owner) {
        return new ActivityTables(activity, clock, owner.clickHouse() ? "gateway_" : "");
    }

    @Bean
    RequestTracking requestTracking(ProcessList processes, QueryLog log, StatementRunner runner) {
        return new RequestTracking(processes, log.audit(), runner);
    }

    @Bean
    MappedInterceptor auditedRoutes(RequestTracking tracking) {
        return new MappedInterceptor(new String[] {"/api/**"}, tracking);
    }

    private static boolean exists(TableName table, ClusterView cluster) {
        try {
            return cluster.schema().tables().containsKey(table);
        } catch (ShardgateException notJoined) {
            return false;
        }
    }
}

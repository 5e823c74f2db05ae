package io.shardgate.config;

import io.shardgate.auth.PasswordAuthenticator;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.security.reload.ConfigurationReloader;
import io.shardgate.security.reload.Reloadable;
import java.time.Duration;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;

/** Lets the users change while the process runs. */
@Configuration(proxyBeanMethods = false)
class UserReloadConfiguration {
    /** Whether a process checks passwords at all is settled at its start, so no change of a file can open it. */
    @Bean
    Reloadable reloadableUsers(SecurityProperties atStart, PasswordAuthenticator passwords) {
        return configuration -> {
            List<PasswordAuthenticator.Account> accounts =
                    ConfiguredUsers.in(configuration).accounts();
            if (accounts.isEmpty() != atStart.users().isEmpty()) {
                throw ErrorCode.BAD_ARGUMENTS.exception(
                        accounts.isEmpty()
                                ? "It has no users. To run without any, restart the process"
                                : "The process was started without users, and stays open to every caller. Restart it");
            }
            return () -> passwords.replace(accounts);
        };
    }

    @Bean
    ConfigurationReloader configurationReloader(ConfigurableEnvironment environment, List<Reloadable> targets) {
        return new ConfigurationReloader(environment, targets);
    }

    @Bean(initMethod = "wake")
    BackgroundJob configurationPolling(
            ConfigurationReloader reloader,
            Scheduler scheduler,
            @Value("${shardgate.security.reload-interval:5s}") Duration interval) {
        if (interval.isZero() || interval.isNegative()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("shardgate.security.reload-interval must be above 0");
        }
        return new BackgroundJob("The reading of the configuration", scheduler, () -> {
            reloader.poll();
            return interval;
        });
    }

    @Bean
    HealthIndicator usersHealthIndicator(ConfigurationReloader reloader) {
        return () -> ComponentHealth.degradedBy(reloader.problem().stream().toList());
    }
}

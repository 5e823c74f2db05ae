package io.shardgate.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.shardgate.auth.Credentials;
import io.shardgate.auth.PasswordAuthenticator;
import io.shardgate.auth.User;
import io.shardgate.auth.UserRole;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.ThreadPoolScheduler;
import io.shardgate.security.reload.ConfigurationReloader;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.config.ConfigDataEnvironmentPostProcessor;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** Users are read from real files, as a process reads them at its start and afterwards. */
class UserReloadTest {
    /** The hash of "swordfish". */
    private static final String HASH = "b9f195c5cc7ef6afadbfbc42892ad47d3b24c6bc94bb510c4564a90a14e8b799";

    private static final String ANN = "ann: { password-hash: " + HASH + ", roles: read, tables: web.* }";
    private static final TableName CLICKS = new TableName("web", "clicks");
    private static final TableName ORDERS = new TableName("shop", "orders");

    private final UserReloadConfiguration beans = new UserReloadConfiguration();
    private final StandardEnvironment environment = new StandardEnvironment();

    @TempDir
    Path folder;

    private PasswordAuthenticator passwords;
    private ConfigurationReloader reloader;

    @Test
    void usersComeAndGoAndAPasswordThatWasAcceptedEndsWithItsHash() throws IOException {
        startWith(ANN);
        assertThat(user("ann").sees(ORDERS)).isFalse();
        assertThatThrownBy(() -> user("bob")).hasMessageContaining("Authentication failed");

        change(ANN.replace("web.*", "[shop.orders]").replace("read", "insert"), ANN.replace("ann", "bob"));
        assertThat(user("ann").roles()).containsExactly(UserRole.INSERT);
        assertThat(List.of(CLICKS, ORDERS)).filteredOn(user("ann")::sees).containsExactly(ORDERS);
        assertThat(user("bob").sees(CLICKS)).isTrue();

        change(ANN.replace(HASH, "f".repeat(64)));
        assertThatThrownBy(() -> user("ann")).hasMessageContaining("Authentication failed");
        assertThatThrownBy(() -> user("bob")).hasMessageContaining("Authentication failed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"''", "[]", "{}", "", "null"})
    void emptyTablesGrantNothing(String empty) throws IOException {
        startWith(ANN.replace("web.*", empty));
        assertThat(user("ann").isLimited()).isTrue();
        assertThat(user("ann").sees(CLICKS)).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "table: web.*",
                "tables: web",
                "tables: '*'",
                "tables: '${UNSET}'",
                "tables: { web: clicks }",
                "tables: [{ web: clicks }]",
                "tables: 'web.*",
                "tables: web.*, quota: { rows-per-second: many }"
            })
    void aBrokenFileKeepsTheUsersAndIsReportedWithoutItsText(String broken) throws IOException {
        startWith(ANN);
        change(ANN.replace("tables: web.*", broken));
        assertThat(reloader.problem().orElseThrow())
                .contains("stay as they were")
                .doesNotContain(HASH.substring(0, 8));
        assertThat(beans.usersHealthIndicator(reloader).health().getStatus().getCode())
                .isEqualTo("DEGRADED");
        assertThat(List.of(CLICKS, ORDERS)).filteredOn(user("ann")::sees).containsExactly(CLICKS);

        change(ANN);
        assertThat(reloader.problem()).isEmpty();
    }

    @Test
    void aFileWithoutUsersOrNoFileAtAllKeepsTheUsers() throws IOException {
        startWith(ANN);
        Files.writeString(file(), "");
        settle();
        assertThat(reloader.problem().orElseThrow()).contains("It has no users");
        Files.delete(file());
        settle();
        assertThat(reloader.problem().orElseThrow()).contains("users.yaml", "does not exist");
        assertThat(user("ann").isLimited()).isTrue();
    }

    @Test
    void aProcessThatStartedOpenSaysThatNewUsersDoNotProtectIt() throws IOException {
        Files.writeString(file(), "");
        start("file:" + file());
        change(ANN);
        assertThat(reloader.problem().orElseThrow()).contains("stays open to every caller");
    }

    @Test
    void aFileThatOnePollFindsHalfWrittenGrantsNothing() throws IOException {
        startWith(ANN);
        settle();
        write(ANN.replace(", tables: web.*", ""));
        reloader.poll();
        assertThat(user("ann").isLimited()).isTrue();
    }

    @Test
    void variablesOverrideTheFileAfterAChangeToo() throws IOException {
        Map<String, Object> variables = Map.of(
                "SHARDGATE_SECURITY_USERS_ANN_TABLES", "shop.orders,web.clicks",
                "SHARDGATE_SECURITY_USERS_ANN_PASSWORDHASH", HASH,
                "SHARDGATE_SECURITY_USERS_ANN_QUOTA_ROWSPERSECOND", "5");
        String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
        environment.getPropertySources().replace(name, new SystemEnvironmentPropertySource(name, variables));
        startWith(ANN);
        change("ann: { roles: insert, tables: other.* }");
        assertThat(user("ann").roles()).containsExactly(UserRole.INSERT);
        assertThat(List.of(CLICKS, ORDERS)).allMatch(user("ann")::sees);
        assertThat(user("ann").quota().rowsPerSecond()).isEqualTo(5);
    }

    @Test
    void aMountedSecretIsPickedUpWhenKubernetesSwapsItsLink() throws IOException {
        String prefix = "shardgate.security.users.ann.";
        for (String role : List.of("read", "insert")) {
            Path version = Files.createDirectory(folder.resolve(".." + role));
            Files.writeString(version.resolve(prefix + "password-hash"), HASH);
            Files.writeString(version.resolve(prefix + "roles"), role);
        }
        Files.createSymbolicLink(folder.resolve("..data"), Path.of("..read"));
        for (String key : List.of(prefix + "password-hash", prefix + "roles")) {
            Files.createSymbolicLink(folder.resolve(key), Path.of("..data", key));
        }
        start("configtree:" + folder + "/");
        assertThat(user("ann").roles()).containsExactly(UserRole.READ);

        try (ThreadPoolScheduler threads = new ThreadPoolScheduler("test");
                BackgroundJob polling = beans.configurationPolling(reloader, threads, Duration.ofMillis(20))) {
            polling.wake();
            Path link = Files.createSymbolicLink(folder.resolve("..data_tmp"), Path.of("..insert"));
            Files.move(link, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
            await().until(() -> user("ann").roles().contains(UserRole.INSERT));
        }
    }

    private void startWith(String... users) throws IOException {
        write(users);
        start("file:" + file());
    }

    private void start(String location) {
        environment
                .getPropertySources()
                .addFirst(new MapPropertySource("arguments", Map.of("spring.config.import", location)));
        ConfigDataEnvironmentPostProcessor.applyTo(environment);
        ConfigurationPropertySources.attach(environment);
        passwords = new PasswordAuthenticator(ConfiguredUsers.in(environment).accounts());
        SecurityProperties atStart =
                Binder.get(environment).bindOrCreate("shardgate.security", SecurityProperties.class);
        reloader = beans.configurationReloader(environment, List.of(beans.reloadableUsers(atStart, passwords)));
    }

    private void change(String... users) throws IOException {
        write(users);
        settle();
    }

    private void settle() {
        reloader.poll();
        reloader.poll();
    }

    private void write(String... users) throws IOException {
        Files.writeString(file(), "shardgate.security.users:\n  " + String.join("\n  ", users) + "\n");
    }

    private Path file() {
        return folder.resolve("users.yaml");
    }

    private User user(String name) {
        return passwords.authenticate(new Credentials(name, "swordfish"));
    }
}

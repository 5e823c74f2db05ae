package io.shardgate.gateway.clickhouse.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.cluster.InternalReplication;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.ThreadPoolScheduler;
import io.shardgate.config.ClusterProperties;
import io.shardgate.config.ZooKeeperProperties;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.io.DataFolder;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;

class ClickHouseBackEndConfigurationTest {
    private static final String URLS = "clickhouse.urls=http://127.0.0.1:8123";

    @Test
    void isLeftOutUnlessClickHouseIsNamed() {
        try (AnnotationConfigApplicationContext context = start("clickhouse.password=")) {
            assertThat(context.getBeansOfType(ClickHouseClient.class)).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {URLS, "clickhouse.urls[0]=http://127.0.0.1:8123/", URLS + " zookeeper.connect="})
    void needsNoZooKeeper(String properties) {
        try (AnnotationConfigApplicationContext context = start(properties)) {
            assertThat(context.getBean(ClickHouseProperties.class).servers())
                    .containsExactly(URI.create("http://127.0.0.1:8123"));
            assertThat(context.getBeanProvider(ZnodeStore.class).getIfAvailable())
                    .isNull();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            clickhouse.urls=                                       | urls is missing or empty
            clickhouse.url=http://127.0.0.1:1                      | urls is missing or empty
            clickhouse.cluster=main                                | urls is missing or empty
            clickhouse.urls=127.0.0.1:1                            | not an address such as
            clickhouse.urls=tcp://127.0.0.1:1                      | not an address such as
            clickhouse.urls=http://127.0.0.1:1/db                  | not an address such as
            clickhouse.urls=http://127.0.0.1:70000                 | not an address such as
            clickhouse.urls=http://ann:hunter2@127.0.0.1:1         | cannot hold credentials
            clickhouse.urls=http://127.0.0.1:1?password=hunter2    | cannot hold credentials
            clickhouse.urls=http://127.0.0.1:1,http://127.0.0.1:1/ | names a server twice
            clickhouse.urls=http://127.0.0.1:1,https://127.0.0.1:2 | mixes http and https
            clickhouse.urls=http://127.0.0.1:1 clickhouse.ssl-bundle=b   | Use https://
            clickhouse.urls=https://127.0.0.1:1 clickhouse.ssl-bundle=b  | cannot be found
            clickhouse.urls=http://127.0.0.1:1 cluster.shard-weights=1,2 | shard-weights cannot be set
            """)
    void refusesToStartWith(String properties, String reason) {
        assertThatThrownBy(() -> start(properties).close())
                .rootCause()
                .hasMessageContaining(reason)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void neverPrintsThePassword() {
        assertThat(new ClickHouseProperties(List.of("http://127.0.0.1:1"), "", "ann", "hunter2", "", List.of())
                        .toString())
                .doesNotContain("hunter2");
    }

    @Test
    void aDataFolderBelongsToOneBackEndAndOneCluster(@TempDir Path folder) throws IOException {
        DataFolder.open(folder, DataFolder.Owner.gatewayToClickHouse("main")).close();

        assertThatThrownBy(() -> DataFolder.open(folder, DataFolder.Owner.gateway("main")))
                .hasMessageContaining(
                        "belongs to a gateway in front of ClickHouse's cluster main, and this process is a"
                                + " gateway in cluster main");
        assertThatThrownBy(() -> DataFolder.open(folder, DataFolder.Owner.gatewayToClickHouse("")))
                .hasMessageContaining("meant for other shards");
    }

    private static AnnotationConfigApplicationContext start(String properties) {
        Map<String, Object> values = new HashMap<>();
        for (String property : properties.split(" +", -1)) {
            String[] nameAndValue = property.split("=", 2);
            values.put("shardgate." + nameAndValue[0], nameAndValue[1]);
        }
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        context.getEnvironment().getPropertySources().addFirst(new MapPropertySource("test", values));
        context.registerBean(DefaultSslBundleRegistry.class, () -> new DefaultSslBundleRegistry());
        context.registerBean(ThreadPoolScheduler.class, () -> new ThreadPoolScheduler("test"));
        context.registerBean(
                ZooKeeperProperties.class, () -> new ZooKeeperProperties("", Duration.ZERO, Duration.ZERO, "", ""));
        context.registerBean(
                ClusterProperties.class,
                () -> new ClusterProperties("c", List.of(), List.of(1), 1, InternalReplication.AUTO));
        context.register(ClickHouseBackEndConfiguration.class, SharedZooKeeperConfiguration.class);
        context.refresh();
        return context;
    }
}

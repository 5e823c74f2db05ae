package io.shardgate.gateway.clickhouse.proxy;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RemoteSessionTest {

    @Test
    void takesNoMoreInsertsOnceItCannotKeepEverySetting() {
        RemoteSession full = RemoteSession.NEW.withSettings(
                IntStream.range(0, 3000).boxed().collect(toMap(number -> "param_" + number, number -> "")));
        assertThat(full.withSettings(Map.of("param_0", "changed")).obstacle()).isEmpty();

        RemoteSession overfull = full.withSettings(Map.of("insert_shard_id", "2"));
        assertThat(overfull.settings()).hasSize(3000);
        assertThat(overfull.obstacle()).contains("more than 3000 settings");
    }
}

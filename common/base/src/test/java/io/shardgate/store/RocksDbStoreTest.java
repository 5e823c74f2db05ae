package io.shardgate.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RocksDbStoreTest {
    @Test
    void rangesExcludeTheirEndAndSyncedWritesSurviveReopening(@TempDir Path folder) {
        try (RocksDbStore store = new RocksDbStore(folder)) {
            store.write(changes ->
                    Stream.of("e", "d", "c", "b", "a").forEach(key -> changes.put(bytes(key), bytes(key + "!"))));
            store.write(changes -> changes.deleteRange(bytes("b"), bytes("d")));
            store.sync();
        }

        try (RocksDbStore store = new RocksDbStore(folder)) {
            List<String> values = new ArrayList<>();
            store.scan(bytes("a"), bytes("e"), (key, value) -> values.add(new String(value, UTF_8)));

            assertThat(values).containsExactly("a!", "d!");
            assertThat(store.get(bytes("e"))).contains(bytes("e!"));
            assertThat(store.get(bytes("b"))).isEmpty();
        }
    }

    @Test
    void aClosedStoreIsNotReopened(@TempDir Path folder) {
        RocksDbStore store = new RocksDbStore(folder);
        store.close();

        assertThatThrownBy(() -> store.get(bytes("a"))).hasMessage("The server is shutting down");
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}

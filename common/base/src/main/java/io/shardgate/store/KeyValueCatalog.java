package io.shardgate.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A {@link Catalog} inside a {@link KeyValueStore}. An item's key is the letter {@code C}, the shelf's name, a zero
 * byte, and the number as eight big-endian bytes.
 */
public final class KeyValueCatalog implements Catalog {
    private static final Logger LOG = LoggerFactory.getLogger(KeyValueCatalog.class);

    private final KeyValueStore store;

    public KeyValueCatalog(KeyValueStore store) {
        this.store = store;
    }

    @Override
    public Optional<byte[]> get(String shelf, long number) {
        return store.get(key(shelf, number));
    }

    @Override
    public void put(Item item) {
        write(List.of(item));
    }

    @Override
    public void putSynced(List<Item> items) {
        write(items);
        store.sync();
    }

    @Override
    public void deleteBelow(String shelf, long number) {
        store.write(changes -> changes.deleteRange(key(shelf, 0), key(shelf, number)));
    }

    @Override
    public void reportDamage(String finding) {
        LOG.error(finding);
    }

    private void write(List<Item> items) {
        store.write(changes -> items.forEach(item -> changes.put(key(item.shelf(), item.number()), item.content())));
    }

    private static byte[] key(String shelf, long number) {
        byte[] prefix = ("C" + shelf + '\0').getBytes(UTF_8);
        return ByteBuffer.allocate(prefix.length + Long.BYTES)
                .put(prefix)
                .putLong(number)
                .array();
    }
}

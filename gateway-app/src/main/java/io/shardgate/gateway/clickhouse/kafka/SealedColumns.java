package io.shardgate.gateway.clickhouse.kafka;

import static java.util.stream.Collectors.toSet;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.Table;
import io.shardgate.type.Field;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The columns that a table had when a range was first read. A repeat leaves out any that were added since, so it gives
 * the same rows. Each name is kept as a hash of two bytes. If a new column happens to share one, or the table is too
 * wide to list, the repeat reads that column too, and the digest of its rows shows the difference.
 *
 * @param hashes empty if every column counts
 */
record SealedColumns(Set<Integer> hashes) {
    static final SealedColumns ALL = new SealedColumns(Set.of());

    private static final int MAX_COLUMNS = 500;

    static SealedColumns of(Table table) {
        List<Field> fields = table.columns().inputFields();
        return fields.size() > MAX_COLUMNS
                ? ALL
                : new SealedColumns(
                        fields.stream().map(field -> hashOf(field.name())).collect(toSet()));
    }

    static SealedColumns read(ByteReader in) {
        return new SealedColumns(Set.copyOf(in.readList(() -> in.readByte() << 8 | in.readByte())));
    }

    void write(ByteWriter out) {
        out.writeList(new TreeSet<>(hashes), hash -> {
            out.writeByte(hash >> 8);
            out.writeByte(hash & 0xFF);
        });
    }

    boolean contains(String name) {
        return hashes.isEmpty() || hashes.contains(hashOf(name));
    }

    private static int hashOf(String name) {
        return (int) Hash128.of(name).low() & 0xFFFF;
    }
}

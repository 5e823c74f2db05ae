package io.shardgate.testkit.tcp;

import static io.shardgate.testkit.tcp.WireReader.fixed;
import static io.shardgate.testkit.tcp.WireReader.number;
import static io.shardgate.testkit.tcp.WireReader.string;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * A Native block.
 *
 * @param columns each column's name and type, such as {@code id UInt64}
 * @param rows the values, as {@link WireType} has them
 */
public record WireBlock(List<String> columns, List<? extends List<?>> rows) {
    private static final int CUSTOM_SERIALIZATION = 54454;

    /** Reads a block that starts with its info, as those of every revision but 0 do. */
    public static WireBlock read(InputStream in, int revision) throws IOException {
        if (fixed(in, Long.BYTES) != 0x00FF_FFFF_FF02_0001L) {
            throw new IOException("The block does not start with its info");
        }
        long width = number(in);
        int height = (int) number(in);
        List<String> columns = new ArrayList<>();
        List<List<Object>> values = new ArrayList<>();
        for (long i = 0; i < width; i++) {
            String name = string(in);
            String type = string(in);
            if (revision >= CUSTOM_SERIALIZATION && fixed(in, 1) != 0) {
                throw new IOException("The column " + name + " has a custom serialization");
            }
            columns.add(name + " " + type);
            values.add(WireType.of(type).readColumn(in, height));
        }
        return new WireBlock(columns, WireType.rowsOf(values, height));
    }

    /** The block from its number of columns on. */
    public byte[] toBytes(int revision) {
        WireBytes block = new WireBytes().numbers(columns.size(), rows.size());
        for (int i = 0; i < columns.size(); i++) {
            int column = i;
            String[] nameAndType = columns.get(i).split(" ", 2);
            block.strings(nameAndType).fixed(0, revision >= CUSTOM_SERIALIZATION ? 1 : 0);
            WireType.of(nameAndType[1])
                    .writeColumn(rows.stream().map(row -> row.get(column)).toList(), block);
        }
        return block.toBytes();
    }

    /** The rows, with tabs between their values. */
    public List<String> lines() {
        return rows.stream()
                .map(row -> row.stream().map(Object::toString).collect(joining("\t")))
                .toList();
    }
}

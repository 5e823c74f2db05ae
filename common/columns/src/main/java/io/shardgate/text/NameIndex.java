package io.shardgate.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Finds a name in a fixed list by its UTF-8 bytes, without allocating a string. */
public final class NameIndex {
    private final byte[][] names;
    private final int[] order;

    public NameIndex(List<String> names) {
        byte[][] encoded = names.stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new);
        this.names = encoded;
        order = IntStream.range(0, encoded.length).toArray();
        IntArrays.quickSort(order, (a, b) -> Arrays.compare(encoded[a], encoded[b]));
    }

    /** The name's position in the list, or -1. */
    public int indexOf(byte[] text, int from, int to) {
        int low = 0;
        int high = order.length - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            byte[] name = names[order[middle]];
            int comparison = Arrays.compare(name, 0, name.length, text, from, to);
            if (comparison == 0) {
                return order[middle];
            } else if (comparison < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -1;
    }

    public byte[] name(int index) {
        return names[index];
    }
}

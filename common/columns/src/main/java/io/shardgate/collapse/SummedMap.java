package io.shardgate.collapse;

import io.shardgate.block.Block;
import io.shardgate.block.ColumnInterleaver;
import io.shardgate.block.NestedArrayGroups;
import io.shardgate.collapse.CollapseRoles.Role;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.sort.RowSorter;
import io.shardgate.sort.SortKeys;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A group of nested arrays whose prefix ends in {@code Map}, which SummingMergeTree adds up by key. As in ClickHouse,
 * the key consists of the first array and any whose name ends in {@code ID}, {@code Key} or {@code Type}, and the other
 * arrays are summed. The result is sorted by key, and has no entry whose sums are all zero.
 */
final class SummedMap {
    /** The positions in the block of the key arrays, followed by those of the summed arrays. */
    private final int[] positions;

    private final int keyCount;
    private final List<Field> arrays;

    private SummedMap(List<Field> fields, int[] keys, int[] values) {
        positions = IntStream.concat(Arrays.stream(keys), Arrays.stream(values)).toArray();
        keyCount = keys.length;
        arrays = Arrays.stream(positions).mapToObj(fields::get).toList();
    }

    /**
     * Returns empty if the arrays do not form such a map. Like any other column, they then keep the first row's values.
     */
    static Optional<SummedMap> of(String prefix, int[] group, List<Field> fields, Set<String> tableKeys) {
        int[] keys = Arrays.stream(group)
                .filter(i -> i == group[0] || fields.get(i).name().matches(".*(ID|Key|Type)"))
                .toArray();
        int[] values = Arrays.stream(group)
                .filter(i -> Arrays.binarySearch(keys, i) < 0)
                .toArray();
        boolean isMap = prefix.endsWith("Map")
                && values.length > 0
                && Arrays.stream(group)
                        .noneMatch(i -> tableKeys.contains(fields.get(i).name()))
                && Arrays.stream(keys).allMatch(i -> CollapseRoles.allows(elementOf(fields.get(i)), Role.MAP_KEY))
                && Arrays.stream(values).allMatch(i -> CollapseRoles.allows(elementOf(fields.get(i)), Role.MAP_VALUE));
        return isMap ? Optional.of(new SummedMap(fields, keys, values)) : Optional.empty();
    }

    /**
     * Whether the row's arrays differ in size, which an earlier release allowed. Such a row is never added to another.
     */
    boolean isRagged(Block block, int row) {
        int size = NestedArrayGroups.sizeOf(block.column(positions[0]), row);
        for (int position : positions) {
            if (NestedArrayGroups.sizeOf(block.column(position), row) != size) {
                return true;
            }
        }
        return false;
    }

    /**
     * Adds up the maps in each run of rows, and replaces this map's columns in {@code result} with the sums.
     *
     * @param firstRows the first row of each run. A ragged row is a run of its own.
     */
    void combine(Block sorted, int[] firstRows, List<Column> result) {
        BitSet ragged = new BitSet(0);
        IntStream.range(0, firstRows.length)
                .filter(run -> isRagged(sorted, firstRows[run]))
                .forEach(ragged::set);
        int[] raggedRows = ragged.stream().map(run -> firstRows[run]).toArray();
        int[] regularRows = IntStream.range(0, sorted.rows())
                .filter(row -> !isRagged(sorted, row))
                .toArray();

        // Each map entry becomes a row of a temporary block. Its first column numbers the entry's run, not counting the
        // ragged runs.
        LongColumn runs = new LongColumn();
        int runCount = 0;
        for (int row : regularRows) {
            runCount += Arrays.binarySearch(firstRows, row) >= 0 ? 1 : 0;
            for (int left = NestedArrayGroups.sizeOf(sorted.column(positions[0]), row); left > 0; left--) {
                runs.append(runCount - 1L);
            }
        }
        List<Field> fields = new ArrayList<>(List.of(new Field("", SimpleType.UINT32)));
        List<Column> columns = new ArrayList<>(List.of(runs));
        for (int i = 0; i < positions.length; i++) {
            fields.add(new Field(arrays.get(i).name(), elementOf(arrays.get(i))));
            columns.add(((ListColumn) sorted.column(positions[i]).gather(regularRows, 0, regularRows.length)).child(0));
        }
        Block entries = sum(new Block(fields, columns, runs.size()));

        int[] offsets = offsetsOf((LongColumn) entries.column(0), runCount);
        for (int i = 0; i < positions.length; i++) {
            Column untouched = sorted.column(positions[i]).gather(raggedRows, 0, raggedRows.length);
            Column summed = new ListColumn(List.of(entries.column(i + 1)), offsets);
            result.set(positions[i], ColumnInterleaver.interleave(arrays.get(i).type(), ragged, untouched, summed));
        }
    }

    /** Sums the entries by the same rule as a table's rows, so entries whose sum would overflow also stay separate. */
    private Block sum(Block entries) {
        List<DataType> keyTypes =
                entries.fields().stream().limit(keyCount + 1L).map(Field::type).toList();
        RowSorter sorter = new RowSorter(entries.rows());
        for (int i = keyCount; i >= 0; i--) {
            sorter.sortBy(entries.column(i), keyTypes.get(i));
        }
        Block sorted = sorter.apply(entries);
        SummingRule summing = new SummingRule(
                IntStream.rangeClosed(keyCount + 1, positions.length).boxed().toList());
        return summing.collapse(sorted, rows -> new SortKeys(rows.columns().subList(0, keyCount + 1), keyTypes));
    }

    private static int[] offsetsOf(LongColumn runs, int runCount) {
        int[] offsets = new int[runCount + 1];
        for (int entry = 0; entry < runs.size(); entry++) {
            offsets[(int) runs.get(entry) + 1]++;
        }
        for (int run = 0; run < runCount; run++) {
            offsets[run + 1] += offsets[run];
        }
        return offsets;
    }

    private static DataType elementOf(Field array) {
        return ((ArrayType) array.type()).element();
    }
}

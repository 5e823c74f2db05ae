package io.shardgate.testkit.tcp;

import static io.shardgate.testkit.tcp.WireReader.fixed;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Writes and reads the Native columns of one type. Integers, enums and times are whole numbers, arrays and tuples are
 * lists, and maps are maps. A tuple can only be read.
 */
record WireType(String family, List<WireType> children) {
    private static final int DICTIONARY_VERSION = 1;

    /** The flags that say that a block brings a new dictionary of its own. */
    private static final int OWN_DICTIONARY = 0x600;

    static WireType of(String type) {
        String family = type.split("\\(", 2)[0];
        List<WireType> children = new ArrayList<>();
        if (family.matches("Array|Map|Tuple|LowCardinality")) {
            int depth = 0;
            int start = family.length() + 1;
            for (int i = start; i < type.length(); i++) {
                char next = type.charAt(i);
                if (depth == 0 && (next == ',' || next == ')')) {
                    children.add(of(type.substring(start, i).strip().replaceFirst("^\\w+ ", "")));
                    start = i + 1;
                }
                depth += next == '(' ? 1 : next == ')' ? -1 : 0;
            }
        }
        return new WireType(family, children);
    }

    void writeColumn(List<?> values, WireBytes out) {
        for (int i = 0; i < dictionaries() && !values.isEmpty(); i++) {
            out.fixed(DICTIONARY_VERSION, Long.BYTES);
        }
        write(values, out);
    }

    List<Object> readColumn(InputStream in, int rows) throws IOException {
        for (int i = 0; i < dictionaries() && rows > 0; i++) {
            expect(fixed(in, Long.BYTES) == DICTIONARY_VERSION, "a dictionary's version");
        }
        return read(in, rows);
    }

    private int dictionaries() {
        return family.equals("LowCardinality")
                ? 1
                : children.stream().mapToInt(WireType::dictionaries).sum();
    }

    private void write(List<?> values, WireBytes out) {
        switch (family) {
            case "LowCardinality" -> writeDictionary(values, out);
            case "Array" -> {
                List<Object> elements = new ArrayList<>();
                for (Object array : values) {
                    elements.addAll((List<?>) array);
                    out.fixed(elements.size(), Long.BYTES);
                }
                children.get(0).write(elements, out);
            }
            case "Map" -> {
                List<Object> keys = new ArrayList<>();
                List<Object> mapped = new ArrayList<>();
                for (Object map : values) {
                    keys.addAll(((Map<?, ?>) map).keySet());
                    mapped.addAll(((Map<?, ?>) map).values());
                    out.fixed(keys.size(), Long.BYTES);
                }
                children.get(0).write(keys, out);
                children.get(1).write(mapped, out);
            }
            case "String" -> values.forEach(value -> out.strings(value.toString()));
            case "Bool" -> values.forEach(value -> out.numbers((Boolean) value ? 1 : 0));
            case "Float64" -> values.forEach(value -> out.fixed(Double.doubleToLongBits((Double) value), Long.BYTES));
            default -> values.forEach(value -> out.fixed(((Number) value).longValue(), width()));
        }
    }

    /** As in clickhouse-go, no key uses the first entry, so an empty string can be in the dictionary twice. */
    private void writeDictionary(List<?> values, WireBytes out) {
        if (values.isEmpty()) {
            return;
        }
        List<Object> entries = new ArrayList<>(new LinkedHashSet<>(values));
        entries.add(0, "");
        int keyBytes = entries.size() <= 255 ? 1 : 2;
        out.fixed(OWN_DICTIONARY | (keyBytes - 1), Long.BYTES).fixed(entries.size(), Long.BYTES);
        children.get(0).write(entries, out);
        out.fixed(values.size(), Long.BYTES);
        values.forEach(value -> out.fixed(entries.lastIndexOf(value), keyBytes));
    }

    private List<Object> read(InputStream in, int rows) throws IOException {
        List<Object> values = new ArrayList<>();
        if (rows == 0) {
            return values;
        }
        switch (family) {
            case "LowCardinality" -> {
                long flags = fixed(in, Long.BYTES);
                expect((flags & ~3) == OWN_DICTIONARY, "a dictionary's flags");
                List<Object> entries = children.get(0).read(in, (int) fixed(in, Long.BYTES));
                for (long left = fixed(in, Long.BYTES); left > 0; left--) {
                    values.add(entries.get((int) fixed(in, 1 << (flags & 3))));
                }
            }
            case "Array", "Map" -> {
                int[] ends = new int[rows + 1];
                for (int row = 1; row <= rows; row++) {
                    ends[row] = (int) fixed(in, Long.BYTES);
                }
                List<List<Object>> parts = readChildren(in, ends[rows]);
                for (int row = 0; row < rows; row++) {
                    values.add(slice(parts, ends[row], ends[row + 1]));
                }
            }
            case "Tuple" -> values.addAll(rowsOf(readChildren(in, rows), rows));
            default -> {
                for (int row = 0; row < rows; row++) {
                    values.add(readScalar(in));
                }
            }
        }
        return values;
    }

    static List<List<Object>> rowsOf(List<List<Object>> columns, int rows) {
        return IntStream.range(0, rows)
                .mapToObj(row -> columns.stream().map(column -> column.get(row)).toList())
                .toList();
    }

    private List<List<Object>> readChildren(InputStream in, int rows) throws IOException {
        List<List<Object>> columns = new ArrayList<>();
        for (WireType child : children) {
            columns.add(child.read(in, rows));
        }
        return columns;
    }

    private Object slice(List<List<Object>> parts, int from, int to) {
        if (family.equals("Array")) {
            return parts.get(0).subList(from, to);
        }
        Map<Object, Object> map = new LinkedHashMap<>();
        IntStream.range(from, to)
                .forEach(i -> map.put(parts.get(0).get(i), parts.get(1).get(i)));
        return map;
    }

    private Object readScalar(InputStream in) throws IOException {
        return switch (family) {
            case "String" -> WireReader.string(in);
            case "Bool" -> fixed(in, 1) == 1;
            case "Float64" -> Double.longBitsToDouble(fixed(in, Long.BYTES));
            default -> {
                long value = fixed(in, width());
                int unused = family.matches("UInt.*|DateTime") ? 0 : Long.SIZE - width() * Byte.SIZE;
                yield family.equals("UInt64")
                        ? new BigInteger(Long.toUnsignedString(value))
                        : (Object) (value << unused >> unused);
            }
        };
    }

    private int width() {
        if (!family.matches("(U?Int|Enum)(8|16|32|64)|DateTime(64)?")) {
            throw new IllegalArgumentException("The test client does not know " + family + ". Use toString");
        }
        return family.equals("DateTime") ? Integer.BYTES : Integer.parseInt(family.replaceAll("\\D", "")) / Byte.SIZE;
    }

    private static void expect(boolean isAsExpected, String what) throws IOException {
        if (!isAsExpected) {
            throw new IOException("The server sent another value than expected as " + what);
        }
    }
}

package io.shardgate.format.parquet;

import static java.util.stream.Collectors.joining;

import io.shardgate.block.ColumnInterleaver;
import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.parquet.Assembler.Nulls;
import io.shardgate.format.parquet.file.FileColumn;
import io.shardgate.format.parquet.file.FileColumn.Leaf;
import io.shardgate.format.parquet.file.FileColumn.Repeated;
import io.shardgate.format.parquet.file.FileColumn.Struct;
import io.shardgate.format.parquet.file.FileColumn.Unreadable;
import io.shardgate.format.parquet.file.FileErrors;
import io.shardgate.format.parquet.file.LeafReader;
import io.shardgate.format.parquet.file.ParquetFile;
import io.shardgate.format.parquet.file.ReadBudget;
import io.shardgate.settings.FormatSettings;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import java.util.BitSet;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the file's column for each of the table's, and pairs their parts down to the leaves. */
final class ColumnBinder {
    private final ParquetFile file;
    private final ReaderInput source;
    private final ReadBudget budget;
    private final ColumnFinder finder;
    private final Conversions conversions;
    private final BitSet boundLeaves = new BitSet();

    ColumnBinder(ParquetFile file, ReaderInput source, ReadBudget budget) {
        this.file = file;
        this.source = source;
        this.budget = budget;
        finder = new ColumnFinder(source.settings().get(FormatSettings.PARQUET_IGNORE_CASE));
        conversions = new Conversions(source, budget);
    }

    /** Returns null if the file lacks the column. */
    @Nullable
    Assembler bind(Field field) {
        try {
            FileColumn column = finder.find(file.columns(), field.name());
            if (column == null) {
                checkMayBeMissing("it");
                return null;
            }
            return bind(column, field.type(), Nulls.KEPT);
        } catch (ShardgateException refusal) {
            throw refusal.withDetail("column", field.name())
                    .withMessage("Column " + field.name() + ": " + refusal.message());
        }
    }

    /** Names each column, and each field of a struct, of which nothing is read. */
    void forEachUnread(Consumer<String> receiver) {
        file.columns().children().forEach(column -> forEachUnread(column, column.name(), receiver));
    }

    private void forEachUnread(FileColumn column, String path, Consumer<String> receiver) {
        if (!isRead(column)) {
            receiver.accept(path);
            return;
        }
        for (FileColumn child : column.children()) {
            String name = ColumnMatcher.excerpt(child.name());
            forEachUnread(child, column instanceof Struct ? path + "." + name : path, receiver);
        }
    }

    private boolean isRead(FileColumn column) {
        return column instanceof Leaf leaf
                ? boundLeaves.get(leaf.index())
                : column.children().stream().anyMatch(this::isRead);
    }

    private Assembler part(FileColumn column, DataType target) {
        return bind(column, target, Nulls.REPLACED);
    }

    /** @param asDefault how a NULL becomes a default, if the target is not Nullable and the settings allow that */
    private Assembler bind(FileColumn column, DataType target, Nulls asDefault) {
        if (column instanceof Repeated list && target instanceof ArrayType array) {
            Assembler elements = list.isMap() && array.element() instanceof TupleType pair
                    ? byNameOrPosition((Struct) list.element(), pair)
                    : part(list.element(), array.element());
            return new Assembler.Lists(list, List.of(elements));
        } else if (column instanceof Repeated list
                && target instanceof MapType map
                && list.element() instanceof Struct entry
                && entry.children().size() == 2) {
            // In a list of structs, the field named value may come first.
            int key = !list.isMap() && hasOnly(entry, List.of("key", "value"))
                    ? entry.children().indexOf(finder.field(entry, "key"))
                    : 0;
            return new Assembler.Lists(
                    list,
                    List.of(
                            part(entry.children().get(key), map.key()),
                            part(entry.children().get(1 - key), map.value())));
        } else if (column instanceof Struct struct && target instanceof TupleType tuple) {
            return tuple.isNamed() && !isUnnamed(struct) ? byName(struct, tuple) : byNameOrPosition(struct, tuple);
        } else if (column instanceof Struct struct && target instanceof MapType) {
            throw mismatch(struct, target, "only a map, or a list of structs with two fields, fills a Map");
        }
        boolean allowsNull = source.settings().get(FormatSettings.NULL_AS_DEFAULT);
        Nulls onNull = target.isNullable() ? Nulls.KEPT : allowsNull ? asDefault : Nulls.REFUSED;
        return column instanceof Leaf leaf ? scalars(leaf, target, onNull) : whole(column, target, onNull);
    }

    private Assembler scalars(Leaf leaf, DataType target, Nulls onNull) {
        LeafType own = LeafType.of(leaf.element(), target.baseType());
        UnaryOperator<Column> cast = conversions.between(own.type(), target.baseType());
        UnaryOperator<Column> convert = values -> cast.apply(own.decode().apply(values));
        LeafReader reader = file.open(leaf);
        boundLeaves.set(leaf.index());
        return new Assembler.Values(
                List.of(reader), leaf.levels(), nulls -> reader.values(), convert, target, onNull, budget);
    }

    /** Reads a list or a struct as what it is, and casts that. */
    private Assembler whole(FileColumn column, DataType target, Nulls onNull) {
        DataType own = typeOf(column);
        UnaryOperator<Column> convert = conversions.between(own, target.baseType());
        Assembler values = part(column, own);
        Function<BitSet, Column> present = nulls -> {
            Column all = values.assemble();
            int[] rows = ColumnInterleaver.complement(nulls, all.size());
            return all.gather(rows, 0, rows.length);
        };
        return new Assembler.Values(values.leaves(), column.levels(), present, convert, target, onNull, budget);
    }

    private Assembler byName(Struct struct, TupleType tuple) {
        SortedMap<Integer, Assembler> elements = new TreeMap<>();
        for (int i = 0; i < tuple.names().size(); i++) {
            FileColumn field = finder.field(struct, tuple.names().get(i));
            if (field == null) {
                checkMayBeMissing("its element " + tuple.names().get(i));
            } else {
                elements.put(i, part(field, tuple.elements().get(i)));
            }
        }
        if (elements.isEmpty()) {
            throw mismatch(struct, tuple, "they share no element's name, so every value would be lost");
        }
        return new Assembler.Tuples(tuple, elements, budget);
    }

    /** For a struct whose names its writer has made up. They count only if the tuple has them all. */
    private Assembler byNameOrPosition(Struct struct, TupleType tuple) {
        return hasOnly(struct, tuple.names()) ? byName(struct, tuple) : byPosition(struct, tuple);
    }

    /** Whether each of the struct's fields has one of these names. */
    private boolean hasOnly(Struct struct, List<String> names) {
        return names.stream().filter(name -> finder.field(struct, name) != null).count()
                == struct.children().size();
    }

    private Assembler byPosition(Struct struct, TupleType tuple) {
        if (struct.children().size() != tuple.elements().size()) {
            throw mismatch(struct, tuple, "they differ in the number of elements");
        }
        SortedMap<Integer, Assembler> elements = new TreeMap<>();
        for (int i = 0; i < tuple.elements().size(); i++) {
            elements.put(i, part(struct.children().get(i), tuple.elements().get(i)));
        }
        return new Assembler.Tuples(tuple, elements, budget);
    }

    /** ClickHouse writes a tuple without names as a struct whose fields are numbered. */
    private static boolean isUnnamed(Struct struct) {
        return IntStream.range(0, struct.children().size())
                .allMatch(i -> struct.children().get(i).name().equals(String.valueOf(i + 1)));
    }

    private static DataType typeOf(FileColumn column) {
        if (column instanceof Unreadable unreadable) {
            throw FileErrors.unsupported(unreadable.what(), "Write the column as another type, or leave it out");
        } else if (column instanceof Leaf leaf) {
            DataType type = LeafType.of(leaf.element(), SimpleType.STRING).type();
            return leaf.levels().isNullable() ? new NullableType(type) : type;
        } else if (column instanceof Repeated list && list.isMap()) {
            List<FileColumn> entry = list.element().children();
            return new MapType(typeOf(entry.get(0)).baseType(), typeOf(entry.get(1)));
        } else if (column instanceof Repeated list) {
            return new ArrayType(typeOf(list.element()));
        }
        List<FileColumn> fields = column.children();
        return new TupleType(
                fields.stream().map(ColumnBinder::typeOf).toList(),
                isUnnamed((Struct) column)
                        ? List.of()
                        : fields.stream().map(FileColumn::name).toList());
    }

    private void checkMayBeMissing(String what) {
        if (!source.settings().get(FormatSettings.PARQUET_ALLOW_MISSING_COLUMNS)) {
            throw ErrorCode.THERE_IS_NO_COLUMN.exception("The Parquet file does not have " + what
                    + ". To use its default, set " + FormatSettings.PARQUET_ALLOW_MISSING_COLUMNS.name() + "=1");
        }
    }

    private static ShardgateException mismatch(Struct struct, DataType target, String reason) {
        String fields = struct.children().stream().map(FileColumn::name).collect(joining(", "));
        return ErrorCode.TYPE_MISMATCH.exception(
                "A struct of '" + ColumnMatcher.excerpt(fields) + "' cannot be converted to " + target + ": " + reason);
    }
}

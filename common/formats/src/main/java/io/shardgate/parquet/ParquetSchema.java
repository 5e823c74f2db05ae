package io.shardgate.parquet;

import io.shardgate.settings.Settings;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.MapType;
import io.shardgate.type.TupleType;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;

/** The Parquet schema of a list of fields: a tree, listed depth first, whose leaves hold the values. */
final class ParquetSchema {
    private final Function<DataType, ParquetType> mapping;
    private final boolean isSpool;
    private final List<SchemaElement> elements = new ArrayList<>();
    private final List<LeafColumn> leaves = new ArrayList<>();

    private ParquetSchema(List<Field> fields, Function<DataType, ParquetType> mapping, boolean isSpool) {
        this.isSpool = isSpool;
        this.mapping = mapping;
        elements.add(new SchemaElement("schema").setNum_children(fields.size()));
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            int top = elements.size();
            add(field.type(), List.of(field.name()), List.of(i), 0);
            if (field.hasId()) {
                elements.get(top).setField_id(field.id());
            }
        }
    }

    static ParquetSchema ofPart(List<Field> fields) {
        return new ParquetSchema(fields, type -> type.accept(ParquetTypeMapping.PART), false);
    }

    /** A result has no field IDs, since other tools would take them for those of their own tables. */
    static ParquetSchema ofResult(List<Field> fields, Settings settings) {
        List<Field> withoutIds = fields.stream()
                .map(field -> new Field(field.name(), field.type()))
                .toList();
        return new ParquetSchema(withoutIds, new ResultTypes(settings)::of, false);
    }

    /**
     * Returns the schema of a query's temporary file. A map is annotated as a list, so that DuckDB reads it as a list
     * of entries, and a tuple's elements are named by position.
     */
    static ParquetSchema ofSpool(List<Field> fields) {
        return new ParquetSchema(fields, type -> type.accept(ParquetTypeMapping.SPOOL), true);
    }

    /** @param binaryLeaves the positions of text leaves that proved not to be UTF-8, and so get no annotation */
    List<SchemaElement> elements(Set<List<Integer>> binaryLeaves) {
        List<SchemaElement> result = new ArrayList<>(elements.size());
        Iterator<LeafColumn> leaf = leaves.iterator();
        for (SchemaElement element : elements) {
            boolean isBinary =
                    element.isSetType() && binaryLeaves.contains(leaf.next().positions());
            result.add(isBinary ? element.deepCopy().setLogicalType(null).setConverted_type(null) : element);
        }
        return result;
    }

    List<LeafColumn> leaves() {
        return leaves;
    }

    /** @param lists how many arrays and maps enclose the value */
    private void add(DataType type, List<String> path, List<Integer> positions, int lists) {
        SchemaElement element = new SchemaElement(path.get(path.size() - 1))
                .setRepetition_type(type.isNullable() ? FieldRepetitionType.OPTIONAL : FieldRepetitionType.REQUIRED);
        elements.add(element);
        if (type instanceof ArrayType array) {
            element.setConverted_type(ConvertedType.LIST).setNum_children(1);
            addRepeated("list", List.of(new Field("element", array.element())), path, positions, lists);
        } else if (type instanceof MapType map) {
            element.setConverted_type(isSpool ? ConvertedType.LIST : ConvertedType.MAP)
                    .setNum_children(1);
            List<Field> entry = List.of(new Field("key", map.key()), new Field("value", map.value()));
            addRepeated("key_value", entry, path, positions, lists);
        } else if (type instanceof TupleType tuple) {
            element.setNum_children(tuple.elements().size());
            for (int i = 0; i < tuple.elements().size(); i++) {
                add(tuple.elements().get(i), plus(path, nameOf(tuple, i)), plus(positions, i), lists);
            }
        } else {
            ParquetType stored = mapping.apply(type);
            element.setType(stored.physical());
            if (stored.length() > 0) {
                element.setType_length(stored.length());
            }
            stored.annotation().accept(element);
            leaves.add(new LeafColumn(path, positions, lists, type, stored));
        }
    }

    private void addRepeated(String name, List<Field> children, List<String> path, List<Integer> positions, int lists) {
        elements.add(new SchemaElement(name)
                .setRepetition_type(FieldRepetitionType.REPEATED)
                .setNum_children(children.size()));
        for (int i = 0; i < children.size(); i++) {
            Field child = children.get(i);
            add(child.type(), plus(plus(path, name), child.name()), plus(positions, i), lists + 1);
        }
    }

    private String nameOf(TupleType tuple, int element) {
        if (isSpool) {
            return "e" + element;
        }
        return tuple.isNamed() ? tuple.names().get(element) : String.valueOf(element + 1);
    }

    private static <T> List<T> plus(List<T> list, T last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }
}

package io.shardgate.parquet;

import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.MapType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;

/** The Parquet schema of a list of fields: a tree, listed depth first, whose leaves hold the values. */
final class ParquetSchema {
    private final ParquetTypeMapping mapping;
    private final ConvertedType mapAnnotation;
    private final List<SchemaElement> elements = new ArrayList<>();
    private final List<LeafColumn> leaves = new ArrayList<>();

    private ParquetSchema(List<Field> fields, ParquetTypeMapping mapping, ConvertedType mapAnnotation) {
        this.mapping = mapping;
        this.mapAnnotation = mapAnnotation;
        elements.add(new SchemaElement("schema").setNum_children(fields.size()));
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            int top = elements.size();
            add(field.type(), List.of(field.name()), List.of(i));
            if (field.hasId()) {
                elements.get(top).setField_id(field.id());
            }
        }
    }

    static ParquetSchema ofPart(List<Field> fields) {
        return new ParquetSchema(fields, ParquetTypeMapping.PART, ConvertedType.MAP);
    }

    /**
     * Returns the schema of a query's temporary file. A map is annotated as a list, so that DuckDB reads it as a list
     * of entries.
     */
    static ParquetSchema ofSpool(List<Field> fields) {
        return new ParquetSchema(fields, ParquetTypeMapping.SPOOL, ConvertedType.LIST);
    }

    List<SchemaElement> elements() {
        return elements;
    }

    List<LeafColumn> leaves() {
        return leaves;
    }

    private void add(DataType type, List<String> path, List<Integer> positions) {
        SchemaElement element = new SchemaElement(path.get(path.size() - 1))
                .setRepetition_type(type.isNullable() ? FieldRepetitionType.OPTIONAL : FieldRepetitionType.REQUIRED);
        elements.add(element);
        if (type instanceof ArrayType array) {
            element.setConverted_type(ConvertedType.LIST).setNum_children(1);
            addRepeated("list", List.of(new Field("element", array.element())), path, positions);
        } else if (type instanceof MapType map) {
            element.setConverted_type(mapAnnotation).setNum_children(1);
            List<Field> entry = List.of(new Field("key", map.key()), new Field("value", map.value()));
            addRepeated("key_value", entry, path, positions);
        } else {
            ParquetType stored = type.accept(mapping);
            element.setType(stored.physical());
            if (stored.length() > 0) {
                element.setType_length(stored.length());
            }
            stored.annotation().accept(element);
            leaves.add(new LeafColumn(path, positions, type, stored));
        }
    }

    private void addRepeated(String name, List<Field> children, List<String> path, List<Integer> positions) {
        elements.add(new SchemaElement(name)
                .setRepetition_type(FieldRepetitionType.REPEATED)
                .setNum_children(children.size()));
        for (int i = 0; i < children.size(); i++) {
            Field child = children.get(i);
            add(child.type(), plus(plus(path, name), child.name()), plus(positions, i));
        }
    }

    private static <T> List<T> plus(List<T> list, T last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }
}

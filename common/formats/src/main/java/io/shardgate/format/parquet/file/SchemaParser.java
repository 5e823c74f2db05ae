package io.shardgate.format.parquet.file;

import io.shardgate.error.ErrorCode;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.parquet.file.FileColumn.Levels;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/** Turns a footer's schema, which is a tree listed depth first, into {@link FileColumn}s. */
final class SchemaParser {
    private static final int NODE_BYTES = 200;

    private final Iterator<SchemaElement> elements;
    private final int maxNesting;
    private final ReadBudget.Holding memory;
    private int leafCount;

    /** @param leaf the index of a leaf, which has no children */
    private record Node(SchemaElement element, List<Node> children, int leaf) {
        String name() {
            return element.getName();
        }

        boolean isRepeated() {
            return element.getRepetition_type() == FieldRepetitionType.REPEATED;
        }

        boolean wrapsRepeated() {
            return children.size() == 1 && children.get(0).isRepeated();
        }
    }

    /** Where in the tree a column is. */
    private record Place(Levels levels, IntList elementLevels, int nesting) {}

    SchemaParser(List<SchemaElement> elements, int maxNesting, ReadBudget.Holding memory) {
        this.elements = elements.iterator();
        this.maxNesting = maxNesting;
        this.memory = memory;
    }

    FileColumn.Struct parse() {
        Node root = node(0);
        FileErrors.require(!elements.hasNext() && root.leaf < 0, "its schema is not a tree");
        return struct(root, new Place(Levels.ROOT, IntList.of(), -1));
    }

    int leafCount() {
        return leafCount;
    }

    private Node node(int depth) {
        FileErrors.require(elements.hasNext(), "its schema is not a tree");
        // A list takes two levels of the tree.
        checkNesting((depth - 1) / 2);
        memory.add(NODE_BYTES + (long) Integer.BYTES * depth);
        SchemaElement element = elements.next();
        FileErrors.require(depth == 0 || element.isSetRepetition_type(), "a column has no repetition");
        if (element.isSetType() && element.getNum_children() == 0) {
            FileErrors.require(
                    element.getType() != Type.FIXED_LEN_BYTE_ARRAY || element.getType_length() > 0,
                    "a column of fixed length has no length");
            return new Node(element, List.of(), leafCount++);
        }
        List<Node> children = new ArrayList<>();
        for (int left = ColumnMatcher.checkCount(element.getNum_children()); left > 0; left--) {
            children.add(node(depth + 1));
        }
        return new Node(element, children, -1);
    }

    /** A repeated field outside a list's wrapper is a list by itself. */
    private FileColumn field(Node node, Place parent) {
        if (node.isRepeated()) {
            return new FileColumn.Repeated(node.name(), parent.levels, value(node, inList(parent)), false);
        }
        boolean isOptional = node.element.getRepetition_type() == FieldRepetitionType.OPTIONAL;
        return value(
                node, isOptional ? new Place(parent.levels.optional(), parent.elementLevels, parent.nesting) : parent);
    }

    /** @param place already accounts for the node's own repetition */
    private FileColumn value(Node node, Place place) {
        if (node.leaf >= 0) {
            return new FileColumn.Leaf(node.name(), place.levels, node.leaf, node.element, place.elementLevels);
        }
        ConvertedType legacy = node.element.getConverted_type();
        LogicalType logical = node.element.getLogicalType();
        boolean isList = legacy == ConvertedType.LIST || (logical != null && logical.isSetLIST());
        boolean isMap = legacy == ConvertedType.MAP
                || legacy == ConvertedType.MAP_KEY_VALUE
                || (logical != null && logical.isSetMAP());
        if (isList && node.wrapsRepeated()) {
            return list(node, inList(place), place.levels);
        } else if (isMap
                && node.wrapsRepeated()
                && node.children.get(0).children.size() == 2) {
            // The entry is part of the map, and so no further level of nesting.
            Place entry = inList(place);
            return new FileColumn.Repeated(
                    node.name(),
                    place.levels,
                    struct(node.children.get(0), new Place(entry.levels, entry.elementLevels, place.nesting)),
                    true);
        } else if (isList || (isMap && !node.isRepeated())) {
            return new FileColumn.Unreadable(node.name(), place.levels, "a list or a map in an unknown layout");
        } else if (logical != null && !isMap) {
            return new FileColumn.Unreadable(
                    node.name(),
                    place.levels,
                    logical.isSetVARIANT() ? "the type VARIANT" : "a group of an unknown type");
        } else if (node.children.isEmpty()) {
            return new FileColumn.Unreadable(node.name(), place.levels, "a struct without fields");
        }
        return struct(node, place);
    }

    /** The rules for older layouts, in which the repeated field is itself the element, are the specification's. */
    private FileColumn list(Node list, Place inside, Levels levels) {
        Node repeated = list.children.get(0);
        boolean isElement = repeated.children.size() != 1
                || repeated.wrapsRepeated()
                || repeated.name().equals("array")
                || repeated.name().equals(list.name() + "_tuple");
        FileColumn element = isElement ? value(repeated, inside) : field(repeated.children.get(0), inside);
        return new FileColumn.Repeated(list.name(), levels, element, false);
    }

    private FileColumn.Struct struct(Node node, Place place) {
        Place inside = new Place(place.levels, place.elementLevels, checkNesting(place.nesting + 1));
        List<FileColumn> fields = new ArrayList<>();
        for (Node child : node.children) {
            fields.add(field(child, inside));
        }
        return new FileColumn.Struct(node.name(), place.levels, fields);
    }

    private Place inList(Place outside) {
        Levels levels = outside.levels.repeated();
        IntList elementLevels = new IntArrayList(outside.elementLevels);
        elementLevels.add(levels.present());
        return new Place(levels, elementLevels, checkNesting(outside.nesting + 1));
    }

    private int checkNesting(int nesting) {
        if (nesting > maxNesting) {
            throw ErrorCode.TOO_DEEP_RECURSION.exception("A column of the Parquet file is nested more than "
                    + maxNesting + " levels deep (shardgate.limits.nesting)");
        }
        return nesting;
    }
}

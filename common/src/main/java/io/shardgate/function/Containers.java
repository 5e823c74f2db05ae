package io.shardgate.function;

import static io.shardgate.data.SimpleType.BOOL;
import static io.shardgate.data.SimpleType.INT64;
import static io.shardgate.data.SimpleType.STRING;
import static io.shardgate.data.SimpleType.UINT64;
import static io.shardgate.data.SimpleType.UINT8;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.data.ArrayType;
import io.shardgate.data.BytesColumn;
import io.shardgate.data.Column;
import io.shardgate.data.DataType;
import io.shardgate.data.FixedStringType;
import io.shardgate.data.LongColumn;
import io.shardgate.data.MapType;
import io.shardgate.data.NestedColumn;
import io.shardgate.data.NullableType;
import io.shardgate.text.TextValues;
import io.shardgate.text.ValuePrinter;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Arrays and maps. Positions count from 1, and what is not there is the element type's default. */
final class Containers {
    private Containers() {}

    static void define(Catalogue catalogue) {
        catalogue.raw("array", 0, Catalogue.ANY, arguments -> {
            DataType element = CommonType.ofNodes(arguments.all());
            return build(new ArrayType(element), List.of(element), arguments.all());
        });
        catalogue.raw("map", 0, Catalogue.ANY, Containers::map);
        catalogue.strict("length", 1, 1, arguments -> length(sized(arguments)));
        catalogue.strict("empty", 1, 1, arguments -> Conditionals.not(length(sized(arguments))));
        catalogue.strict(
                "notEmpty", 1, 1, arguments -> length(sized(arguments)).as(BOOL).typed(UINT8));
        catalogue.strict("arrayElement", 2, 2, Containers::element);
        catalogue.nullAware("indexOf", 2, 2, Containers::indexOf);
        catalogue.nullAware("has", 2, 2, arguments -> isFound(indexOf(arguments)));
        catalogue.nullAware("mapContains", 2, 2, Containers::containsKey);
        catalogue.strict("mapKeys", 1, 1, arguments -> side(arguments, 0));
        catalogue.strict("mapValues", 1, 1, arguments -> side(arguments, 1));
        catalogue.strict("arrayConcat", 1, Catalogue.ANY, Containers::concat);
        catalogue.strict("arrayStringConcat", 1, 2, Containers::join);
    }

    /** The same lists, of other elements. */
    static NestedColumn withChildren(NestedColumn lists, List<Column> children) {
        int[] offsets = new int[lists.size() + 1];
        Arrays.setAll(offsets, lists::start);
        return new NestedColumn(children, offsets);
    }

    /** Of a string, an array or a map. */
    static Node length(Node node) {
        return node.transform(
                UINT64,
                column -> Loops.longs(
                        UINT64,
                        column.size(),
                        row -> column instanceof NestedColumn lists
                                ? lists.end(row) - lists.start(row)
                                : ((BytesColumn) column).length(row)));
    }

    static Node concat(Arguments arguments) {
        DataType type = CommonType.ofNodes(arguments.all());
        arguments.require(0, ArrayType.class::isInstance, "an array");
        return Node.of(type, arguments.all().stream().map(node -> node.as(type)).toList(), (columns, rows) -> {
            NestedColumn result = (NestedColumn) type.newColumn();
            for (int row = 0; row < rows; row++) {
                for (int i = 0; i < columns.size(); i++) {
                    NestedColumn part = (NestedColumn) columns.get(i);
                    result.child(0).appendRange(part.child(0), part.start(row), part.end(row));
                }
                result.finish();
            }
            return result;
        });
    }

    private static Node sized(Arguments arguments) {
        return Types.isComposite(arguments.type(0))
                ? arguments.get(0)
                : arguments.require(0, TextValues::isString, "a string, an array or a map");
    }

    private static Node map(Arguments arguments) {
        if (arguments.size() % 2 != 0) {
            throw arguments.wrongCount("an even number of");
        }
        List<DataType> sides = IntStream.range(0, 2)
                .mapToObj(side -> CommonType.ofNodes(IntStream.range(0, arguments.size() / 2)
                        .mapToObj(entry -> arguments.get(2 * entry + side))
                        .toList()))
                .toList();
        return build(new MapType(sides.get(0), sides.get(1)), sides, arguments.all());
    }

    /** Deals the values out to the children in turn. */
    private static Node build(DataType type, List<DataType> children, List<Node> values) {
        List<Node> converted = IntStream.range(0, values.size())
                .mapToObj(i -> values.get(i).as(children.get(i % children.size())))
                .toList();
        return Node.of(type, converted, (columns, rows) -> {
            NestedColumn lists = (NestedColumn) type.newColumn();
            for (int row = 0; row < rows; row++) {
                for (int i = 0; i < columns.size(); i++) {
                    lists.child(i % children.size()).appendRange(columns.get(i), row, row + 1);
                }
                lists.finish();
            }
            return lists;
        });
    }

    private static Node element(Arguments arguments) {
        List<DataType> children = children(arguments);
        int child = children.size() - 1;
        DataType type = children.get(child).plain();
        Node position = arguments.type(0) instanceof MapType
                ? indexOfKey(arguments)
                : arguments.integer(1).exactly(INT64);
        return Node.of(type, List.of(arguments.get(0), position), (columns, rows) -> {
            NestedColumn lists = (NestedColumn) columns.get(0);
            Column result = type.newColumn();
            for (int row = 0; row < rows; row++) {
                long index = ((LongColumn) columns.get(1)).get(row);
                long at = index < 0 ? lists.end(row) + index : lists.start(row) + index - 1;
                if (at >= lists.start(row) && at < lists.end(row)) {
                    result.appendRange(lists.child(child), (int) at, (int) at + 1);
                } else {
                    type.appendDefault(result);
                }
            }
            return result;
        });
    }

    private static Node isFound(Node index) {
        return index.as(BOOL).typed(UINT8);
    }

    /** ClickHouse ignores the padding of FixedString keys here, unless the map is a constant. */
    private static Node containsKey(Arguments arguments) {
        boolean ignoresPadding = children(arguments).get(0).base() instanceof FixedStringType
                && !arguments.get(0).isConstant();
        return isFound(ignoresPadding ? indexOf(arguments) : indexOfKey(arguments));
    }

    /** Keys are compared byte for byte, so the padding of a FixedString counts. */
    private static Node indexOfKey(Arguments arguments) {
        Node key = arguments.get(1);
        return indexOf(arguments.get(0), withPadding(children(arguments).get(0)), key.typed(withPadding(key.type())));
    }

    /** A FixedString has the layout of a String, so under that type its padding is part of its value. */
    private static DataType withPadding(DataType type) {
        if (type.base() instanceof FixedStringType) {
            return type.isNullable() ? new NullableType(STRING) : STRING;
        }
        return type;
    }

    private static Node indexOf(Arguments arguments) {
        return indexOf(arguments.get(0), children(arguments).get(0), arguments.get(1));
    }

    /** Looks among an array's elements or a map's keys. Here NULL equals NULL. */
    private static Node indexOf(Node container, DataType element, Node wanted) {
        DataType type = CommonType.ofNodes(List.of(Node.varying(element, rows -> rows.column(0)), wanted));
        UnaryOperator<Column> conversion = Conversion.EXPLICIT.between(element, type);
        Ordering ordering = Ordering.of(type);
        return Node.of(UINT64, List.of(container, wanted.as(type)), (columns, rows) -> {
            NestedColumn lists = (NestedColumn) columns.get(0);
            Column elements = conversion.apply(lists.child(0));
            return Loops.longs(UINT64, rows, row -> {
                for (int at = lists.start(row); at < lists.end(row); at++) {
                    if (ordering.compare(elements, at, columns.get(1), row) == 0) {
                        return at - lists.start(row) + 1L;
                    }
                }
                return 0;
            });
        });
    }

    private static Node side(Arguments arguments, int side) {
        Node map = arguments.require(0, MapType.class::isInstance, "a map");
        return map.transform(
                new ArrayType(children(arguments).get(side).plain()),
                column -> withChildren((NestedColumn) column, List.of(((NestedColumn) column).child(side))));
    }

    /** NULLs are left out. */
    private static Node join(Arguments arguments) {
        Node array = arguments.require(0, ArrayType.class::isInstance, "an array");
        ValuePrinter printer = TextValues.printer(children(arguments).get(0));
        byte[] separator = (arguments.size() > 1 ? arguments.constantString(1) : "").getBytes(UTF_8);
        return array.transform(
                STRING,
                column -> Loops.strings(column.size(), (row, into) -> {
                    NestedColumn lists = (NestedColumn) column;
                    int written = 0;
                    for (int at = lists.start(row); at < lists.end(row); at++) {
                        if (!Loops.isNull(lists.child(0), at)) {
                            Limits.checkSize(into.end());
                            printer.print(lists.child(0), at, written++ == 0 ? into : into.append(separator));
                        }
                    }
                }));
    }

    private static List<DataType> children(Arguments arguments) {
        DataType type =
                arguments.require(0, Types::isComposite, "an array or a map").type();
        return type instanceof MapType map ? List.of(map.key(), map.value()) : List.of(((ArrayType) type).element());
    }
}

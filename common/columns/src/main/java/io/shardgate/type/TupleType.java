package io.shardgate.type;

import static java.util.stream.Collectors.joining;

import io.shardgate.column.Column;
import io.shardgate.column.TupleColumn;
import io.shardgate.error.ErrorCode;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * {@code Tuple(elements)}. Its values are held in a {@link TupleColumn}.
 *
 * @param names a name for each element, or none at all
 */
public record TupleType(List<DataType> elements, List<String> names) implements DataType {
    /** The names that ClickHouse prints without backquotes. */
    private static final Pattern BARE_NAME =
            Pattern.compile("(?i)(?!(null|select|from|values|table|distinct|all)$)[a-z_][a-z0-9_]*");

    public TupleType {
        elements = List.copyOf(elements);
        names = List.copyOf(names);
        if (elements.isEmpty()) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("A Tuple needs at least one element");
        }
        if (!names.isEmpty() && names.size() != elements.size()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Either all elements of a Tuple have names, or none has");
        }
        Set<String> seen = new HashSet<>();
        for (String name : names) {
            if (!seen.add(name)) {
                throw ErrorCode.DUPLICATE_COLUMN.exception("A Tuple has two elements named " + name);
            }
        }
    }

    /** A tuple whose elements have no names. */
    public TupleType(List<DataType> elements) {
        this(elements, List.of());
    }

    public boolean isNamed() {
        return !names.isEmpty();
    }

    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitTuple(this);
    }

    @Override
    public Column newColumn() {
        return new TupleColumn(elements.stream().map(DataType::newColumn).toList());
    }

    @Override
    public void appendDefault(Column column) {
        for (int i = 0; i < elements.size(); i++) {
            elements.get(i).appendDefault(((TupleColumn) column).child(i));
        }
    }

    @Override
    public List<DataType> children() {
        return elements;
    }

    @Override
    public boolean canBeNullable() {
        return false;
    }

    @Override
    public String toString() {
        return IntStream.range(0, elements.size())
                .mapToObj(i -> (isNamed() ? quoted(names.get(i)) + " " : "") + elements.get(i))
                .collect(joining(", ", "Tuple(", ")"));
    }

    private static String quoted(String name) {
        return BARE_NAME.matcher(name).matches()
                ? name
                : "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`";
    }
}

package io.shardgate.schema.engine;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.shardgate.block.Block;
import io.shardgate.block.RowGrouping;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.SyntaxTraversal;
import io.shardgate.text.ValuePrinter;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.SimpleType;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** A table's compiled PARTITION BY clause, which tells the partition ID of each row. */
public final class PartitionKey {
    private static final String ONLY_PARTITION = "all";
    private static final int MAX_READABLE_ID = 100;

    private final List<CompiledExpression> elements;

    public PartitionKey(List<CompiledExpression> elements) {
        this.elements = elements;
    }

    /** The IDs of a block's partitions in the order of their first rows, and the rows of each. */
    public record Partitions(List<String> ids, RowGrouping groups) {}

    public boolean dependsOnAny(Set<String> columns) {
        return !columns.isEmpty()
                && elements.stream().anyMatch(element -> !Collections.disjoint(element.inputs(), columns));
    }

    /** Groups the rows by partition, and refuses them if they are in more than {@code limit} partitions. */
    public Partitions split(Block block, int limit) {
        List<Column> values = new ArrayList<>();
        boolean areConstant = true;
        for (CompiledExpression element : elements) {
            Column column = SortKey.evaluate(element, block);
            values.add(column);
            areConstant &= isConstant(column);
        }
        RowGrouping groups = areConstant
                ? new RowGrouping(new int[block.rows()], Math.min(1, block.rows()))
                : RowHashes.of(values, block.rows()).groupEqualRows();
        if (groups.count() > limit) {
            throw ErrorCode.TOO_MANY_PARTS
                    .exception("One block has rows for " + groups.count() + " partitions, and the limit is " + limit
                            + " (max_partitions_per_insert_block). Choose a coarser PARTITION BY, or sort the rows")
                    .withKind(ErrorKind.INVALID);
        }
        List<String> ids = new ArrayList<>(groups.count());
        for (int row : groups.firstRows()) {
            ids.add(idOf(values, row));
        }
        return new Partitions(ids, groups);
    }

    /** The ID of the partition that a statement names by its value, or by a tuple of them. */
    public String idOf(Expression value) {
        List<Expression> given = SyntaxTraversal.elementsOf(value);
        if (given.size() != elements.size()) {
            throw ErrorCode.INVALID_PARTITION_VALUE.exception(
                    "The partition key has " + elements.size() + " elements, and " + SqlPrinter.print(value) + " has "
                            + given.size() + ". PARTITION ID '…' takes an ID from system.parts");
        }
        List<Column> values = new ArrayList<>();
        for (int i = 0; i < given.size(); i++) {
            CompiledExpression constant = CompiledExpression.compile(given.get(i), List.of());
            if (constant.usesClock() || constant.usesRandomness()) {
                throw ErrorCode.BAD_ARGUMENTS.exception(
                        "A partition is named by constants, not by " + SqlPrinter.print(value));
            }
            values.add(valueOf(constant, elements.get(i).type()));
        }
        return idOf(values, 0);
    }

    /** ClickHouse reports a value that names no partition with other codes than a failed cast. */
    private static Column valueOf(CompiledExpression constant, DataType type) {
        try {
            return SortKey.evaluate(constant.castExactly(type), new Block(List.of(), List.of(), 1));
        } catch (ShardgateException failure) {
            boolean isNumber = constant.type() instanceof SimpleType simple && (simple.isInteger() || simple.isFloat());
            throw switch (failure.code()) {
                case CANNOT_CONVERT_TYPE, CANNOT_PARSE_NUMBER ->
                    (isNumber ? ErrorCode.ARGUMENT_OUT_OF_BOUND : ErrorCode.TYPE_MISMATCH)
                            .exception(failure.message(), failure);
                default -> failure;
            };
        }
    }

    /** Returns the value of the partition with this ID as ClickHouse prints it, or an empty string if the ID is a hash. */
    public String textOf(String id) {
        if (elements.isEmpty()) {
            return "tuple()";
        }
        List<Column> values = valuesIn(id).orElse(List.of());
        BytesColumn texts = new BytesColumn(0);
        for (int i = 0; i < values.size(); i++) {
            DataType type = elements.get(i).type().withoutLowCardinality();
            ValuePrinter printer = values.size() == 1 ? TextCodecs.printer(type) : TextCodecs.literalPrinter(type);
            printer.print(values.get(i), 0, texts);
        }
        String text =
                IntStream.range(0, values.size()).mapToObj(texts::getString).collect(joining(","));
        return values.size() > 1 ? "(" + text + ")" : text;
    }

    /** Returns the value of each element that the ID spells out, as a column of one row. A hash gives nothing. */
    public Optional<List<Column>> valuesIn(String id) {
        String[] numbers = id.split("(?<=\\d)-", -1);
        if (numbers.length != elements.size()
                || !Arrays.stream(numbers).allMatch(each -> each.matches("-?\\d{1,20}"))) {
            return Optional.empty();
        }
        List<Column> values = new ArrayList<>();
        for (int i = 0; i < numbers.length; i++) {
            long value = elements.get(i).type().withoutLowCardinality() == SimpleType.DATE
                    ? LocalDate.parse(numbers[i], DateTimeFormatter.BASIC_ISO_DATE)
                            .toEpochDay()
                    : new BigInteger(numbers[i]).longValue();
            values.add(new LongColumn(new long[] {value}));
        }
        return Optional.of(values);
    }

    /** Returns the value of each element in the block's first row, as a column of one row. */
    public List<Column> valuesOfFirstRow(Block block) {
        Block first = block.gather(new int[1], 0, 1);
        return elements.stream()
                .map(element -> SortKey.evaluate(element, first))
                .toList();
    }

    /** Returns the names of the columns that the key reads. */
    public Set<String> inputs() {
        return elements.stream().flatMap(element -> element.inputs().stream()).collect(toSet());
    }

    private static boolean isConstant(Column column) {
        return column instanceof LongColumn numbers
                && (numbers.size() < 2
                        || Arrays.equals(numbers.values(), 1, numbers.size(), numbers.values(), 0, numbers.size() - 1));
    }

    /** Builds a row's partition ID. As in ClickHouse, it spells out integers and dates, and hashes any other key. */
    private String idOf(List<Column> values, int row) {
        StringJoiner id = new StringJoiner("-").setEmptyValue(ONLY_PARTITION);
        for (int i = 0; i < values.size(); i++) {
            DataType type = elements.get(i).type().withoutLowCardinality();
            boolean isFraction = type instanceof DecimalType || (type instanceof SimpleType simple && simple.isFloat());
            if (!(values.get(i) instanceof LongColumn numbers) || isFraction || id.length() > MAX_READABLE_ID) {
                int[] only = {row};
                return RowHashes.of(
                                values.stream()
                                        .map(column -> column.gather(only, 0, 1))
                                        .toList(),
                                1)
                        .ofRow(0)
                        .toString();
            }
            long value = numbers.get(row);
            if (type == SimpleType.DATE) {
                id.add(LocalDate.ofEpochDay(value).format(DateTimeFormatter.BASIC_ISO_DATE));
            } else {
                id.add(type == SimpleType.UINT64 ? Long.toUnsignedString(value) : Long.toString(value));
            }
        }
        return id.toString();
    }
}

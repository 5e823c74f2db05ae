package io.shardgate.gateway.clickhouse.encoding;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.shardgate.block.Block;
import io.shardgate.block.ColumnInterleaver;
import io.shardgate.block.InputBlock;
import io.shardgate.block.NestedArrayGroups;
import io.shardgate.block.OmissionMasks;
import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.cast.InsertCast;
import io.shardgate.gateway.clickhouse.catalog.ServerColumn;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.rowhash.Hash128;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Joins the rows of pieces into one block with the table's present types. It has each column that any piece has, and
 * marks a value as omitted only where ClickHouse has an expression to compute it from.
 */
final class BlockJoiner {
    private final ServerTable table;
    private final ZoneId zone;

    BlockJoiner(ServerTable table, ZoneId zone) {
        this.table = table;
        this.zone = zone;
    }

    InputBlock join(List<Block> pieces) {
        List<InputBlock> runs = runsOf(pieces);
        Map<String, ServerColumn> declared = table.columns().stream().collect(toMap(ServerColumn::name, each -> each));
        List<Field> fields = runs.stream()
                .flatMap(run -> run.block().fields().stream().map(Field::name))
                .distinct()
                .map(name -> fieldOf(name, declared.get(name)))
                .toList();
        List<Block> aligned = new ArrayList<>(runs.size());
        List<BitSet> omitted = fields.stream().map(field -> new BitSet(0)).toList();
        int rows = 0;
        for (InputBlock run : runs) {
            aligned.add(align(run, fields, omitted, rows));
            rows += run.block().rows();
        }
        Block joined = Block.concat(aligned);
        IntPredicate isPlain = position ->
                !requireNonNull(declared.get(fields.get(position).name())).hasExpression();
        Block padded = withNestedArraysPadded(joined, omitted, isPlain);
        IntStream.range(0, fields.size()).filter(isPlain).mapToObj(omitted::get).forEach(BitSet::clear);
        return new InputBlock(padded, omitted);
    }

    /** Concatenates neighbours that have the same columns, which is usually all of them. */
    private static List<InputBlock> runsOf(List<Block> pieces) {
        List<InputBlock> runs = new ArrayList<>();
        for (int start = 0, end = 1; start < pieces.size(); start = end++) {
            while (end < pieces.size()
                    && pieces.get(end).fields().equals(pieces.get(start).fields())) {
                end++;
            }
            runs.add(OmissionMasks.split(Block.concat(pieces.subList(start, end))));
        }
        return runs;
    }

    private Field fieldOf(String name, @Nullable ServerColumn column) {
        if (column == null || column.kind() == ColumnDefinition.Kind.ALIAS) {
            throw TableColumns.noSuchColumn(name, table.name());
        }
        return new Field(
                name,
                column.dataType(zone)
                        .orElseThrow(() -> ErrorCode.TYPE_MISMATCH
                                .exception("Column " + name + " of " + table.name() + " now has the type "
                                        + column.type() + ", which the gateway cannot write")
                                .withDetail("column", name)));
    }

    /** Gives the run exactly these fields, and adds what it omits to {@code omitted}. */
    private Block align(InputBlock run, List<Field> fields, List<BitSet> omitted, int firstRow) {
        Block block = run.block();
        List<Column> columns = new ArrayList<>(fields.size());
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            int source = block.indexOf(field.name());
            BitSet all = omitted.get(i);
            if (source < 0) {
                columns.add(DefaultValueFiller.ofType(field.type(), block.rows()));
                all.set(firstRow, firstRow + block.rows());
                continue;
            }
            BitSet own = run.omitted().get(source);
            columns.add(convert(
                    block.column(source), own, block.fields().get(source).type(), field));
            for (int row = own.nextSetBit(0); row >= 0; row = own.nextSetBit(row + 1)) {
                all.set(firstRow + row);
            }
        }
        return new Block(fields, columns, block.rows());
    }

    /** Converts values that were accepted before their column's type changed, if converting back gives them again. */
    private Column convert(Column column, BitSet omitted, DataType from, Field field) {
        DataType to = field.type();
        if (from.equals(to)) {
            return column;
        }
        int[] rows = ColumnInterleaver.complement(omitted, column.size());
        Column given = column.gather(rows, 0, rows.length);
        String problem = "some would change";
        try {
            Column converted = InsertCast.cast(given, from, to);
            if (digestOf(InsertCast.cast(converted, to, from)).equals(digestOf(given))) {
                return ColumnInterleaver.interleave(
                        to, omitted, DefaultValueFiller.ofType(to, omitted.cardinality()), converted);
            }
        } catch (ShardgateException refused) {
            problem = refused.message();
        }
        throw ErrorCode.TYPE_MISMATCH
                .exception("The values of column " + field.name() + " were accepted as " + from + ", and "
                        + table.name() + " now has " + to + ": " + problem)
                .withDetail("column", field.name());
    }

    private static Hash128 digestOf(Column column) {
        return RowHashes.of(List.of(column), column.size()).orderedDigest();
    }

    /** ClickHouse pads a Nested array only if the insert lacks it altogether. */
    private static Block withNestedArraysPadded(Block block, List<BitSet> omitted, IntPredicate isPlain) {
        List<Column> columns = new ArrayList<>(block.columns());
        for (int[] group : new NestedArrayGroups(block.fields()).byPrefix().values()) {
            List<Column> siblings = Arrays.stream(group).mapToObj(block::column).toList();
            for (int position : group) {
                if (isPlain.test(position) && !omitted.get(position).isEmpty()) {
                    columns.set(
                            position,
                            NestedArrayGroups.pad(
                                    block.fields().get(position),
                                    block.column(position),
                                    omitted.get(position),
                                    siblings,
                                    bytes -> {}));
                }
            }
        }
        return new Block(block.fields(), columns, block.rows());
    }
}

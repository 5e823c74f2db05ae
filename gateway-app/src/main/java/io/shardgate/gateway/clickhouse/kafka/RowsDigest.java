package io.shardgate.gateway.clickhouse.kafka;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.block.OmissionMasks;
import io.shardgate.column.Column;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.gateway.clickhouse.catalog.SqlText;
import io.shardgate.protocol.Piece;
import io.shardgate.rowhash.Hash128;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.schema.column.ColumnHandover;
import io.shardgate.schema.column.DefaultValueFiller;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Hashes all that decides which rows an insert stores in which partitions, so that a resend can be shown to be the same
 * insert. The hash is a stored format, and does not depend on how the rows are grouped into pieces.
 */
final class RowsDigest {
    private static final Field OFFSET = new Field("", SimpleType.UINT64);

    private final TableColumns table;
    private final List<Field> sealed;

    RowsDigest(TableColumns table, SealedColumns columns) {
        this.table = table;
        sealed = table.inputFields().stream()
                .filter(field -> columns.contains(field.name()))
                .sorted(Comparator.comparing(Field::name))
                .toList();
    }

    long of(List<Piece> pieces, ServerTable stored) {
        return pieces.stream().mapToLong(this::of).sum() + partitioningOf(stored);
    }

    /**
     * A piece lacks a column that all its rows omit. That must hash like the same rows in a piece which has the column:
     * as the type's default if the gateway fills that in, and otherwise as omitted values, which add nothing.
     */
    private long of(Piece piece) {
        InputBlock input = OmissionMasks.split(piece.rows());
        int rows = piece.rows().rows();
        List<Field> fields = new ArrayList<>(List.of(OFFSET));
        List<Column> columns = new ArrayList<>(List.of(piece.offsets()));
        List<BitSet> omitted = new ArrayList<>(List.of(new BitSet(0)));
        for (Field field : sealed) {
            int position = input.block().indexOf(field.name());
            boolean isPlain = takesTypesDefault(field);
            if (position >= 0 || isPlain) {
                fields.add(new Field(field.name(), field.type()));
                columns.add(
                        position >= 0 ? input.block().column(position) : DefaultValueFiller.ofType(field.type(), rows));
                omitted.add(isPlain ? new BitSet(0) : input.omitted().get(position));
            }
        }
        return RowHashes.of(new InputBlock(new Block(fields, columns, rows), omitted))
                .sum();
    }

    private boolean takesTypesDefault(Field field) {
        ColumnHandover.Rule rule = table.handover().rules().get(field.name());
        return rule != null
                && rule.source() == ColumnHandover.Source.TYPE
                && rule.sentAs() != null
                && !table.isEphemeral(field.name());
    }

    /** Hashes the defaults from which ClickHouse computes the partition. Another would give the same rows other IDs. */
    private static long partitioningOf(ServerTable stored) {
        SortedMap<String, String> expressions = new TreeMap<>();
        Deque<String> open =
                new ArrayDeque<>(SqlText.of(stored.declaration().partitionKey()).names());
        while (!open.isEmpty()) {
            stored.column(open.pop())
                    .filter(column -> expressions.putIfAbsent(column.name(), column.expression()) == null)
                    .ifPresent(column ->
                            open.addAll(SqlText.of(column.expression()).names()));
        }
        return Hash128.of(expressions.toString()).low();
    }
}

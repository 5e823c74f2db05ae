package io.shardgate.insert.blockid;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.column.Column;
import io.shardgate.column.NullableColumn;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.schema.Table;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A block as it was read, with its {@linkplain ColumnLineages#retired retired} fields, and what it would have been before
 * the table's columns were changed.
 */
public record RevisedInput(InputBlock read, Table table) {
    private record Hashed(int place, Field field, Column values, BitSet omitted) {}

    /** The rows that are inserted. */
    InputBlock withoutRetired() {
        Block block = read.block();
        int count = block.fields().size();
        while (count > 0
                && table.columns().inputPositionOf(block.fields().get(count - 1).name()) < 0) {
            count--;
        }
        return count == block.fields().size()
                ? read
                : new InputBlock(
                        new Block(
                                Field.intern(block.fields().subList(0, count)),
                                block.columns().subList(0, count),
                                block.rows()),
                        read.omitted().subList(0, count));
    }

    /**
     * Hashes the rows as every earlier version of the table that could take them did. Each column is hashed in the oldest
     * of its types that holds all the block's values.
     *
     * @param isInTableOrder whether the table gave the columns their order, and not the producer's list
     * @param mustBeExact whether rows that differ only in what an earlier type cannot tell apart must get other hashes
     */
    RowHashes hashes(boolean isInTableOrder, boolean mustBeExact) {
        ColumnLineages lineages = ColumnLineages.of(table);
        if (lineages.isEmpty()) {
            return RowHashes.of(read);
        }
        List<Hashed> columns = new ArrayList<>();
        for (int i = 0; i < read.block().fields().size(); i++) {
            if (!isSuperseded(i)) {
                columns.add(hashed(i, lineages.of(read.block().fields().get(i)), mustBeExact));
            }
        }
        if (isInTableOrder) {
            columns.sort(Comparator.comparingInt(Hashed::place));
        }
        return RowHashes.of(new InputBlock(
                new Block(
                        columns.stream().map(Hashed::field).toList(),
                        columns.stream().map(Hashed::values).toList(),
                        read.block().rows()),
                columns.stream().map(Hashed::omitted).toList()));
    }

    /** The block as an earlier version of the table would have read it, unless that could not have taken all of it. */
    public Optional<InputBlock> readBy(TableColumns former) {
        ColumnLineages lineages = ColumnLineages.of(table);
        Map<ColumnLineages.Lineage, Field> targets = new HashMap<>();
        former.inputFields().forEach(field -> targets.put(lineages.of(field), field));
        List<Field> fields = new ArrayList<>();
        List<Column> columns = new ArrayList<>();
        List<BitSet> omitted = new ArrayList<>();
        for (int i = 0; i < read.block().fields().size(); i++) {
            Field field = read.block().fields().get(i);
            boolean isSkipped =
                    table.columns().inputPositionOf(field.name()) < 0 && former.inputPositionOf(field.name()) < 0;
            if (isSkipped
                    || isSuperseded(i)
                    || read.omitted().get(i).cardinality() == read.block().rows()) {
                continue;
            }
            Field target = targets.remove(lineages.of(field));
            SentValues values =
                    target == null ? null : exactlyAs(target.type(), i).orElse(null);
            if (target == null || values == null) {
                return Optional.empty();
            }
            fields.add(target);
            columns.add(values.toColumn(target.type().isNullable()));
            omitted.add(values.omitted());
        }
        return Optional.of(
                new InputBlock(new Block(fields, columns, read.block().rows()), omitted));
    }

    /**
     * Whether the field is a column's old name, and every row that has it has the present name too. Producers send both
     * around a rename, and only one of the two was read before it.
     */
    private boolean isSuperseded(int position) {
        List<Field> fields = read.block().fields();
        for (int present = 0; present < position; present++) {
            if (fields.get(present).id() == fields.get(position).id()) {
                BitSet onlyOld = (BitSet) read.omitted().get(present).clone();
                onlyOld.andNot(read.omitted().get(position));
                return onlyOld.isEmpty();
            }
        }
        return false;
    }

    private Optional<SentValues> exactlyAs(DataType earlier, int position) {
        SentValues values = SentValues.of(read, position);
        if (earlier.isNullable() || values.nulls().isEmpty()) {
            return values.as(earlier, true);
        }
        return hasDefault(read.block().fields().get(position))
                ? Optional.empty()
                : values.withNullsOmitted().as(earlier, true);
    }

    private Hashed hashed(int position, ColumnLineages.Lineage lineage, boolean mustBeExact) {
        Field field = read.block().fields().get(position);
        Column column = read.block().column(position);
        List<DataType> types = lineage.types.subList(0, lineage.types.lastIndexOf(field.type()) + 1);
        boolean hasNulls =
                column instanceof NullableColumn nullable && !nullable.nulls().isEmpty();
        if (types.stream()
                .allMatch(type -> SentValues.hashAlike(field.type(), type) && (type.isNullable() || !hasNulls))) {
            return new Hashed(
                    lineage.place,
                    new Field(lineage.salt, field.type()),
                    column,
                    read.omitted().get(position));
        }
        SentValues values = SentValues.of(read, position);
        int stage = types.size() - 1;
        for (; stage > 0; stage--) {
            DataType earlier = types.get(stage - 1);
            SentValues cast = values.as(earlier, mustBeExact).orElse(null);
            if (cast == null) {
                break;
            }
            // With a default, a NULL and an omitted value are stored differently now.
            values = earlier.isNullable() || (mustBeExact && hasDefault(field)) ? cast : cast.withNullsOmitted();
        }
        // Equal bits mean other values in another type.
        String salt = stage == 0 ? lineage.salt : lineage.salt + "\0type " + stage;
        return new Hashed(
                lineage.place,
                new Field(salt, values.type()),
                values.toColumn(!values.nulls().isEmpty()),
                values.omitted());
    }

    private boolean hasDefault(Field field) {
        return table.columns().defaults().stream().anyMatch(each -> each.name().equals(field.name()));
    }
}

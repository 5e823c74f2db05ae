package io.shardgate.protocol;

import io.shardgate.block.Block;
import io.shardgate.column.LongColumn;
import io.shardgate.schema.FormerNames;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.column.ColumnMapping;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.time.Instant;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * The rows of one block that go to one shard, with everything that the shard needs to store them.
 *
 * @param blockNumber the block's number within its insert
 * @param table the name that the local table had in {@code schemaVersion}
 * @param schemaVersion the version under which the rows were accepted, or 0 if that was in format 1
 * @param time the value of {@code now()} for these rows, wherever and whenever a default is filled
 * @param settings the insert's settings that the shard acts on
 * @param rows their fields have the local table's column IDs. A field has none if that table lacked the column, or if
 *     the piece was stored in format 1.
 * @param offsets each row's number within its source if the source numbers rows, as Kafka does. Otherwise it is empty.
 */
public record Piece(
        UUID insertId,
        int blockNumber,
        TableName table,
        long schemaVersion,
        Instant time,
        BlockIdentity identity,
        PiecePlacement placement,
        Map<String, String> settings,
        Block rows,
        LongColumn offsets) {
    public static final LongColumn NO_OFFSETS = new LongColumn(new long[0]);

    /** The table that the rows were accepted for, under whatever name it has now, unless it is dropped or detached. */
    public Optional<LocalTable> tableIn(Schema schema) {
        return new FormerNames(schema).holderOf(table, schemaVersion).orElse(null) instanceof LocalTable local
                ? Optional.of(local)
                : Optional.empty();
    }

    /** Renames the piece's columns to what the table calls them now, and leaves out those that it no longer has. */
    public Piece mappedTo(Table current) {
        if (rows.fields().equals(current.columns().fields())) {
            return this;
        }
        ColumnMapping mapping = current.mappingFrom(withLaterIds(current.columns()));
        BlockIdentity renamed = identity.withClockColumns(mapping.currentNamesOf(identity.clockColumns()));
        return new Piece(
                insertId,
                blockNumber,
                table,
                schemaVersion,
                time,
                renamed,
                placement,
                settings,
                mapping.apply(rows),
                offsets);
    }

    /**
     * Gives a column that only the Distributed table had the ID of the first column that the local table has had for it
     * since. That column may have been renamed or dropped while the rows were parked.
     */
    private List<Field> withLaterIds(TableColumns current) {
        List<Field> fields = rows.fields();
        if (fields.stream().allMatch(Field::hasId) || fields.stream().noneMatch(Field::hasId)) {
            return fields;
        }
        List<TableColumns> states = current.statesSince(schemaVersion);
        return fields.stream()
                .map(field -> field.hasId()
                        ? field
                        : states.stream()
                                .filter(state -> state.inputPositionOf(field.name()) >= 0)
                                .map(state -> state.inputFields().get(state.inputPositionOf(field.name())))
                                .filter(later -> fields.stream().noneMatch(other -> other.id() == later.id()))
                                .findFirst()
                                .map(later -> new Field(field.name(), field.type(), later.id()))
                                .orElse(field))
                .toList();
    }

    public Piece withRows(Block newRows) {
        return new Piece(
                insertId,
                blockNumber,
                table,
                schemaVersion,
                time,
                identity,
                placement.withoutKeys(),
                settings,
                newRows,
                NO_OFFSETS);
    }

    /** Encodes the strings that repeat, if the piece's version can carry them so. They then stay codes up to the part. */
    public Piece dictionaryEncoded() {
        Block encoded = schemaVersion == 0 ? rows : rows.dictionaryEncoded();
        return new Piece(
                insertId, blockNumber, table, schemaVersion, time, identity, placement, settings, encoded, offsets);
    }

    public Piece withIdentity(BlockIdentity changed) {
        return new Piece(
                insertId, blockNumber, table, schemaVersion, time, changed, placement, settings, rows, offsets);
    }

    public Piece withPlacement(PiecePlacement changed) {
        return new Piece(insertId, blockNumber, table, schemaVersion, time, identity, changed, settings, rows, offsets);
    }

    public Piece filter(BitSet chosen) {
        return gather(chosen.stream().toArray(), 0, chosen.cardinality());
    }

    /** A piece of the rows {@code chosen[from]} to {@code chosen[to - 1]}, with their offsets and sharding keys. */
    public Piece gather(int[] chosen, int from, int to) {
        return new Piece(
                insertId,
                blockNumber,
                table,
                schemaVersion,
                time,
                identity,
                placement.gather(chosen, from, to),
                settings,
                rows.gather(chosen, from, to),
                offsets.size() == 0 ? offsets : offsets.gather(chosen, from, to));
    }
}

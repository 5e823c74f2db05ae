package io.shardgate.schema;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.history.InactiveTable;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * One database's share of a schema, as a backup keeps it. The component names are a stored format.
 *
 * @param version the schema's version. The tables' histories and their parts name no later one.
 * @param upgradedAt as in {@link Schema}
 * @param tables the tables and views, each as {@link SchemaCodec#encodeTable} gives it
 */
public record DatabaseCopy(String name, long version, long upgradedAt, List<String> tables, List<String> detached) {
    /** No cluster gets this far, and a cluster whose version jumps here still has enough left. */
    private static final long MAX_VERSION = 1L << 48;

    public DatabaseCopy {
        Objects.requireNonNull(name, "the database has no name");
        tables = List.copyOf(tables);
        detached = List.copyOf(detached);
        if (upgradedAt < 1 || version < upgradedAt || version > MAX_VERSION) {
            throw ErrorCode.CORRUPTED_DATA.exception(
                    "No schema has the version " + version + " and began format 2 at " + upgradedAt);
        }
    }

    public static DatabaseCopy of(Schema schema, String database) {
        return new DatabaseCopy(
                database,
                schema.version(),
                schema.upgradedAt(),
                schema.all(Table.class).stream()
                        .filter(table -> table.name().database().equals(database))
                        .map(SchemaCodec::encodeTable)
                        .toList(),
                schema.history().detached().stream()
                        .filter(table -> table.name().database().equals(database))
                        .map(InactiveTable::definition)
                        .toList());
    }

    public boolean hasTablesOf(DatabaseCopy other) {
        return tables.equals(other.tables) && detached.equals(other.detached);
    }

    /** Compiles all the tables, the detached ones last. */
    public List<Table> compile() {
        return Stream.concat(tables.stream(), detached.stream())
                .map(this::compile)
                .toList();
    }

    private Table compile(String encoded) {
        Table table;
        try {
            table = SchemaCodec.decodeTable(encoded);
        } catch (RuntimeException thrown) {
            ShardgateException failure = ShardgateException.of(thrown);
            throw (failure.isTransient() ? ErrorCode.CORRUPTED_DATA : failure.code())
                    .exception("A table of the backup cannot be read: " + failure.message(), failure);
        }
        if (table.definition().id() == null || !table.name().database().equals(name)) {
            throw ErrorCode.CORRUPTED_DATA.exception(
                    "The table " + table.name() + " does not belong to a backup of " + name);
        }
        return table;
    }
}

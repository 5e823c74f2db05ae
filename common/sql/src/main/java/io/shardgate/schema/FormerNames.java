package io.shardgate.schema;

import io.shardgate.schema.history.NameHistory;
import io.shardgate.schema.history.SchemaHistory;
import io.shardgate.sql.ast.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the present tables by the names that they had in an earlier version of the schema.
 *
 * <p>An insert belongs to the tables that had the names in the version under which it was accepted, as if it had been
 * stored at that moment. Every shard and replica therefore picks the same table for it, whether the rows arrive before
 * or after a rename, and the column IDs in its pieces are that table's.
 */
public record FormerNames(Schema schema) {
    /** The table that had this name in that version, unless it has been dropped or detached since. */
    public Optional<Table> holderOf(TableName name, long version) {
        Table present = presentHolderOf(name);
        if (present != null && nameAt(present, version).equals(Optional.of(name))) {
            return Optional.of(present);
        }
        return renamedTables()
                .filter(table -> nameAt(table, version).equals(Optional.of(name)))
                .findAny();
    }

    /** The table's name in that version, if it existed then. */
    public Optional<TableName> nameAt(Table table, long version) {
        return version < table.definition().history().createdAt()
                ? Optional.empty()
                : namesOf(table).nameAt(version, table.name());
    }

    /** The table that got this name in the version {@code since}, as {@link NameHistory#since} counts it. */
    public Optional<Table> holderSince(TableName name, long since) {
        Table present = presentHolderOf(name);
        if (present != null && namesOf(present).since() == since) {
            return Optional.of(present);
        }
        return renamedTables()
                .filter(table -> namesOf(table).former().stream()
                        .anyMatch(each -> each.name().equals(name) && each.since() == since))
                .findAny();
    }

    /** The present name of a table and its former ones. Rows may be queued for it under any of them. */
    public Stream<TableName> allNamesOf(TableName present) {
        return Stream.concat(
                Stream.of(present),
                schema.history().namesOf(present).former().stream().map(NameHistory.FormerName::name));
    }

    /** The version since which every name has meant the table that has it now, or no table that still exists. */
    public long lastRename() {
        return schema.history().names().values().stream()
                .mapToLong(NameHistory::since)
                .max()
                .orElse(0);
    }

    /**
     * Returns the schema with its Distributed tables and materialized views pointed at the tables that they meant in
     * that version. The result is only for following an earlier insert, and is never stored.
     */
    public Schema boundAt(long version) {
        if (version >= lastRename()) {
            return schema;
        }
        Map<TableName, Table> tables = new HashMap<>(schema.tables());
        tables.replaceAll((name, table) -> table instanceof OrdinaryView
                ? table
                : TableReferences.repointed(table, reference -> meantBy(table, reference, version)));
        return schema.withTables(tables);
    }

    /** The present name of the table that a reference meant in that version, or when its owner was created after it. */
    private TableName meantBy(Table owner, TableName reference, long version) {
        long then = Math.max(version, owner.definition().history().createdAt());
        Table present = schema.tables().get(reference);
        return present != null && meantAlready(owner, present, then)
                ? reference
                : holderOf(reference, then).map(Table::name).orElse(reference);
    }

    /** Whether the owner's reference to this table already meant it in that version. */
    public boolean meantAlready(Table owner, Table table, long version) {
        Optional<TableName> name = nameAt(table, version);
        // RENAME DATABASE rewrites the references within the database, and they still mean the same tables.
        return name.equals(Optional.of(table.name()))
                || (name.isPresent()
                        && owner.name().database().equals(table.name().database())
                        && name.equals(nameAt(owner, version)
                                .map(former -> new TableName(
                                        former.database(), table.name().table()))));
    }

    /**
     * Returns a schema with that version's number and names, and the present columns. It lets a gateway repeat an insert
     * so that its pieces belong to the same tables as the first time.
     */
    public Schema namedAt(long version) {
        Map<TableName, Table> tables = new HashMap<>();
        for (Table table : schema.tables().values()) {
            UnaryOperator<TableName> references =
                    reference -> Optional.ofNullable(schema.tables().get(meantBy(table, reference, version)))
                            .flatMap(meant -> nameAt(meant, version))
                            .orElse(reference);
            nameAt(table, version).ifPresent(name -> tables.put(name, TableReferences.moved(table, name, references)));
        }
        return new Schema(version, schema.upgradedAt(), schema.databases(), tables, Map.of(), SchemaHistory.NONE);
    }

    /** In front of ClickHouse a Distributed table may share a local table's name, and pieces mean the local one. */
    private @Nullable Table presentHolderOf(TableName name) {
        Table local = schema.shardTables().get(name);
        return local != null ? local : schema.tables().get(name);
    }

    private NameHistory namesOf(Table table) {
        return schema.history().namesOf(table.name());
    }

    private Stream<Table> renamedTables() {
        return schema.history().names().keySet().stream()
                .flatMap(name -> Stream.ofNullable(schema.tables().get(name)));
    }
}

package io.shardgate.schema;

import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.QueryRewriter;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Rewrites the names in a table's definition: its own, and those by which it refers to other tables. */
public final class TableReferences {
    private TableReferences() {}

    /** Returns the table with each of its references mapped. */
    public static Table repointed(Table table, UnaryOperator<TableName> references) {
        return moved(table, table.name(), references);
    }

    /** Returns the table under another name, with each of its references mapped. */
    public static Table moved(Table table, TableName name, UnaryOperator<TableName> references) {
        TableDefinition old = table.definition();
        StorageDefinition storage = old.storage();
        MaterializedView view = old.view();
        if (table instanceof DistributedTable distributed) {
            storage = over(storage, name, references.apply(distributed.localTable()));
        } else if (table instanceof OrdinaryView ordinary) {
            storage = OrdinaryView.storageFor(reading(ordinary.select(), references));
        } else if (view != null) {
            view = MaterializedView.of(
                    name,
                    view.hasOwnEngine() ? null : references.apply(view.target()),
                    reading(view.select(), references),
                    view.populates(),
                    name.database());
        }
        TableHistory history = old.history().withFirstName(old.nameInTokens().equals(name) ? null : old.nameInTokens());
        TableDefinition changed = new TableDefinition(
                old.id(), name, old.columns(), old.elements(), storage, old.comment(), history, view);
        return changed.equals(old) ? table : Table.of(changed);
    }

    /** The engine may leave out the database, which then is that of the Distributed table's own name. */
    private static StorageDefinition over(StorageDefinition storage, TableName own, TableName local) {
        if (DistributedTable.localTableIn(storage, own).equals(local)) {
            return storage;
        }
        List<Expression> arguments = new ArrayList<>(storage.arguments());
        arguments.set(1, new Expression.StringLiteral(local.database()));
        arguments.set(2, new Expression.StringLiteral(local.table()));
        return storage.withArguments(arguments);
    }

    /** A table's old name stays as its alias, because columns may be qualified with it. */
    private static Select reading(Select select, UnaryOperator<TableName> references) {
        List<List<String>> moved = QueryRewriter.tablesIn(select).stream()
                .map(Select.FromTable::name)
                .filter(name -> !references.apply(name).equals(name))
                .map(name -> List.of(name.database(), name.table()))
                .toList();
        if (moved.isEmpty()) {
            return select;
        }
        UnaryOperator<List<String>> withoutDatabase = parts ->
                parts.size() >= 2 && moved.contains(parts.subList(0, 2)) ? parts.subList(1, parts.size()) : parts;
        return new QueryRewriter(
                        from -> from instanceof Select.FromTable table ? repointed(table, references) : from,
                        node -> node instanceof Expression.Identifier column
                                        && column.parts().size() > 2
                                ? new Expression.Identifier(withoutDatabase.apply(column.parts()))
                                : node)
                .rewrite(select);
    }

    private static Select.FromTable repointed(Select.FromTable from, UnaryOperator<TableName> references) {
        TableName name = references.apply(from.name());
        boolean needsAlias =
                from.alias().isEmpty() && !name.table().equals(from.name().table());
        return new Select.FromTable(name, needsAlias ? from.name().table() : from.alias(), from.isFinal());
    }
}

package io.shardgate.schema;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.Formula;
import io.shardgate.rows.Collapse;
import io.shardgate.rows.Replacing;
import io.shardgate.rows.RowOrder;
import io.shardgate.rows.Summing;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.TableSettings;
import io.shardgate.sql.Expression;
import io.shardgate.sql.SqlText;
import io.shardgate.sql.Storage;
import io.shardgate.sql.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A table that takes rows on every node. */
public record LocalTable(
        TableDefinition definition,
        Columns columns,
        Settings settings,
        Engine engine,
        Map<WindowKind, WindowLimits> windows,
        PartitionKey partitionKey,
        SortKey sortKey,
        Collapse collapse)
        implements Table {

    static LocalTable of(TableDefinition definition) {
        Storage storage = definition.storage();
        Engine engine = Engine.of(storage);
        Columns columns = new Columns(definition.columns());
        if (engine.family() == Engine.Family.NULL) {
            if (storage.orderBy() != null
                    || !storage.partitionBy().isEmpty()
                    || !storage.settings().isEmpty()) {
                throw ErrorCode.BAD_ARGUMENTS.exception(
                        "A Null table stores nothing, so it takes no keys and no settings");
            }
        } else if (storage.orderBy() == null) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    storage.engine() + " needs ORDER BY. For unsorted rows, write ORDER BY tuple()");
        }
        Settings settings = TableSettings.OF_LOCAL_TABLES.defaults().with(storage.settings());
        List<Formula> partitionBy = compileKey("PARTITION BY", storage.partitionBy(), columns);
        List<Formula> orderBy = compileKey("ORDER BY", requireNonNullElse(storage.orderBy(), List.of()), columns);
        Set<String> keyColumns = Stream.concat(partitionBy.stream(), orderBy.stream())
                .flatMap(element -> element.inputs().stream())
                .collect(toSet());
        return new LocalTable(
                definition,
                columns,
                settings,
                engine,
                WindowLimits.of(engine, settings),
                new PartitionKey(partitionBy),
                new SortKey(orderBy),
                collapseOf(engine, columns, keyColumns, definition.name()));
    }

    public boolean storesRows() {
        return engine.family() != Engine.Family.NULL;
    }

    /** The window that an insert with these settings uses. */
    public WindowKind windowFor(Settings insert) {
        return engine.replicated() && insert.get(InsertSettings.ASYNC) ? WindowKind.ASYNC : WindowKind.MAIN;
    }

    public WindowLimits limitsOf(WindowKind window) {
        return windows.getOrDefault(window, WindowLimits.OFF);
    }

    /** Whether equal rows make a duplicate. As in ClickHouse, a table that is not Replicated must set a window for that. */
    public boolean deduplicatesContent(WindowKind window) {
        WindowLimits limits = limitsOf(window);
        return !limits.isOff() && (engine.replicated() || limits.isCountSet());
    }

    private static Collapse collapseOf(Engine engine, Columns columns, Set<String> keyColumns, TableName table) {
        for (String name : engine.columns()) {
            boolean isMap = engine.family() == Engine.Family.SUMMING
                    && name.endsWith("Map")
                    && columns.dottedArrays().byPrefix().containsKey(name);
            if (columns.positionOf(name) < 0 && !isMap) {
                throw Columns.noSuchColumn(name, table);
            }
        }
        return switch (engine.family()) {
            case PLAIN, NULL -> Collapse.NONE;
            case REPLACING ->
                new Replacing(columns.fields(), engine.columns().stream().findFirst());
            case SUMMING -> new Summing(columns.fields(), engine.columns(), keyColumns);
        };
    }

    private static List<Formula> compileKey(String clause, List<Expression> elements, Columns columns) {
        List<Formula> key = new ArrayList<>();
        for (Expression element : elements) {
            Formula formula = Formula.compile(element, columns.fields());
            if (formula.usesClock() || formula.usesRandomness()) {
                throw ErrorCode.BAD_ARGUMENTS.exception(
                        clause + " must give the same value every time, and " + SqlText.of(element) + " does not");
            }
            if (!RowOrder.canSortBy(formula.type())) {
                throw ErrorCode.NOT_IMPLEMENTED.exception(
                        clause + " does not support " + SqlText.of(element) + ", of type " + formula.type());
            }
            key.add(formula);
        }
        return key;
    }
}

package io.shardgate.schema;

import static java.util.stream.Collectors.toSet;

import io.shardgate.collapse.CollapseRule;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.schema.column.PartLayout;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.schema.engine.PartitionKey;
import io.shardgate.schema.engine.SortKey;
import io.shardgate.schema.engine.TableEngine;
import io.shardgate.schema.ttl.TableTtl;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.TableSettings;
import io.shardgate.sort.RowSorter;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A table of any {@link TableEngine}. It exists on every node, and each shard holds its own rows of it. */
public record LocalTable(
        TableDefinition definition,
        TableColumns columns,
        TableConstraints constraints,
        Settings settings,
        TableEngine engine,
        Map<DedupWindowKind, DedupWindowLimits> windows,
        PartitionKey partitionKey,
        SortKey sortKey,
        CollapseRule collapse,
        TableTtl ttl)
        implements Table {

    static LocalTable of(TableDefinition definition) {
        StorageDefinition storage = definition.storage();
        TableEngine engine = TableEngine.of(storage);
        TableColumns columns = definition.compileColumns();
        Settings settings = TableSettings.ofEngine(storage.engine()).defaults().with(storage.settings());
        List<CompiledExpression> partitionBy = compileKey("PARTITION BY", storage.partitionBy(), columns);
        List<CompiledExpression> orderBy = compileKey("ORDER BY", engine.sortKey(storage), columns);
        Set<String> keyColumns = Stream.concat(partitionBy.stream(), orderBy.stream())
                .flatMap(element -> element.inputs().stream())
                .collect(toSet());
        CollapseRule collapse = CollapseRules.of(definition, engine, columns, keyColumns);
        Set<String> fixedColumns = new HashSet<>(keyColumns);
        if (engine.family() == TableEngine.Family.COLLAPSING
                || engine.family() == TableEngine.Family.VERSIONED_COLLAPSING) {
            fixedColumns.addAll(engine.columns());
        }
        return new LocalTable(
                definition,
                columns,
                TableConstraints.of(definition, columns).after(EngineChecks.of(definition, engine, columns)),
                settings,
                engine,
                DedupWindowLimits.of(engine, settings),
                new PartitionKey(partitionBy),
                new SortKey(orderBy),
                collapse,
                TableTtl.of(storage.ttl(), columns, fixedColumns));
    }

    /** @param writtenAt the schema version under which the part was written */
    public PartLayout layoutOfPart(List<Field> stored, long writtenAt) {
        return new PartLayout(stored, mappingFrom(stored).ids(), writtenAt, columns, name());
    }

    /** Refuses a statement that would give the table values which a change of type is not going to check. */
    public void checkIsNotChangingTypes() {
        if (columns.history().check() != null) {
            throw ErrorCode.CANNOT_ASSIGN_ALTER.exception(
                    "An ALTER is changing types of " + name() + ". Try again when it has ended");
        }
    }

    public boolean storesRows() {
        return engine.family() != TableEngine.Family.NULL;
    }

    /** The dedup window in which an insert with these settings is looked up and recorded. */
    public DedupWindowKind windowFor(Settings insert) {
        return engine.replicated() && insert.get(InsertSettings.ASYNC) ? DedupWindowKind.ASYNC : DedupWindowKind.MAIN;
    }

    public DedupWindowLimits limitsOf(DedupWindowKind window) {
        return windows.getOrDefault(window, DedupWindowLimits.OFF);
    }

    /**
     * Whether a block without a token is dropped if the window has a block with equal rows. As in ClickHouse, a table
     * that is not Replicated does so only if it sets the window's size.
     */
    public boolean deduplicatesContent(DedupWindowKind window) {
        DedupWindowLimits limits = limitsOf(window);
        return !limits.isOff() && (engine.replicated() || limits.isCountSet());
    }

    private static List<CompiledExpression> compileKey(String clause, List<Expression> elements, TableColumns columns) {
        List<CompiledExpression> key = new ArrayList<>();
        for (Expression element : elements) {
            CompiledExpression compiled = CompiledExpression.compile(element, columns.fields());
            if (compiled.usesClock() || compiled.usesRandomness()) {
                throw ErrorCode.BAD_ARGUMENTS.exception(clause + " must give the same value every time, and "
                        + SqlPrinter.print(element) + " does not");
            }
            if (!RowSorter.canSortBy(compiled.type())) {
                throw ErrorCode.DATA_TYPE_CANNOT_BE_USED_IN_KEY.exception(
                        clause + " cannot have " + SqlPrinter.print(element) + ", since values of type "
                                + compiled.type()
                                + " have no order. Use another column, or a plain value that is extracted from this one");
            }
            compiled.checkOrderable(ErrorCode.DATA_TYPE_CANNOT_BE_USED_IN_KEY, clause);
            key.add(compiled);
        }
        return key;
    }
}

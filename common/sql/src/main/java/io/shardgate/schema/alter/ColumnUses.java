package io.shardgate.schema.alter;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Table;
import io.shardgate.schema.TableDefinition;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.ast.TtlRule;
import io.shardgate.type.Field;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Refuses, with ClickHouse's codes, an ALTER that drops, renames or retypes a column that a clause depends on. */
public final class ColumnUses {
    /** A string, a quoted name, or a bare one that is not a function's. */
    private static final Pattern TOKEN =
            Pattern.compile("'(?:[^'\\\\]|\\\\.)*+'|[`\"]([^`\"]*+)[`\"]|([\\w.]++)(?!\\s*\\()|[\\w.]++");

    private ColumnUses() {}

    /** @param altered the definition after the statement, which may also have removed the clause */
    public static void check(Table before, TableDefinition altered, ColumnAlteration change) {
        Set<String> former = namesOf(before.definition());
        Set<String> present = namesOf(altered);
        for (String name : change.dropped()) {
            checkEngine(before, name, "dropped");
            keyWith(before.definition(), name, former).ifPresent(key -> {
                boolean isReplaced =
                        present.contains(name) || keyWith(altered, name, former).isEmpty();
                throw used(
                        isReplaced ? ErrorCode.ALTER_OF_COLUMN_IS_FORBIDDEN : ErrorCode.UNKNOWN_IDENTIFIER,
                        before,
                        name,
                        "dropped",
                        key);
            });
            clauseWith(altered, name, former)
                    .filter(clause -> !present.contains(name))
                    .ifPresent(clause -> {
                        throw used(ErrorCode.UNKNOWN_IDENTIFIER, before, name, "dropped", clause);
                    });
        }
        for (ColumnDefinition column : altered.columns()) {
            Field old = before.columns()
                    .findStored(change.keptIds().getOrDefault(column.name(), Field.NO_ID))
                    .orElse(null);
            if (before instanceof LocalTable local && old != null && !old.type().equals(column.type())) {
                new RetypedColumn(old, column.field()).checkKeys(local);
            }
        }
        for (ColumnRename rename : change.renames()) {
            String name = rename.from();
            checkEngine(before, name, "renamed");
            keyWith(before.definition(), name, former).ifPresent(key -> {
                ErrorCode code = before instanceof DistributedTable
                        ? ErrorCode.UNKNOWN_IDENTIFIER
                        : ErrorCode.ALTER_OF_COLUMN_IS_FORBIDDEN;
                throw used(code, before, name, "renamed", key);
            });
            projectionWith(altered, name).ifPresent(projection -> {
                throw used(ErrorCode.UNKNOWN_IDENTIFIER, before, name, "renamed", projection);
            });
        }
    }

    private static ShardgateException used(ErrorCode code, Table table, String column, String action, String user) {
        return code.exception("Column " + column + " of " + table.name() + " cannot be " + action + ", because " + user
                        + " uses it")
                .withDetail("column", column);
    }

    private static void checkEngine(Table table, String column, String action) {
        if (table instanceof LocalTable local && local.engine().columns().contains(column)) {
            throw used(ErrorCode.ALTER_OF_COLUMN_IS_FORBIDDEN, table, column, action, "the engine");
        }
    }

    private static Optional<String> keyWith(TableDefinition table, String column, Set<String> columns) {
        StorageDefinition storage = table.storage();
        Map<String, List<Expression>> keys = new LinkedHashMap<>();
        keys.put("PARTITION BY", storage.partitionBy());
        keys.put("ORDER BY", requireNonNullElse(storage.orderBy(), List.of()));
        if (storage.engine().equals(DistributedTable.ENGINE)) {
            keys.put(
                    "the sharding key",
                    storage.arguments().stream().skip(3).limit(1).toList());
        }
        return firstWith(keys, column, columns);
    }

    private static Optional<String> clauseWith(TableDefinition table, String column, Set<String> columns) {
        Map<String, List<Expression>> clauses = new LinkedHashMap<>();
        for (TableElement element : table.elements()) {
            if (element instanceof TableElement.Index index) {
                clauses.put("the index " + index.name(), List.of(index.expression()));
            } else if (element instanceof TableElement.Constraint constraint) {
                clauses.put("the constraint " + constraint.name(), List.of(constraint.condition()));
            }
        }
        clauses.put(
                "the table's TTL",
                table.storage().ttl().stream()
                        .flatMap(rule -> Stream.concat(
                                Stream.of(rule.time()),
                                Stream.ofNullable(rule instanceof TtlRule.Delete delete ? delete.where() : null)))
                        .toList());
        for (ColumnDefinition other : table.columns()) {
            clauses.put(
                    "the TTL of column " + other.name(),
                    Stream.ofNullable(other.ttl()).toList());
        }
        return firstWith(clauses, column, columns).or(() -> projectionWith(table, column));
    }

    private static Optional<String> firstWith(
            Map<String, List<Expression>> clauses, String column, Set<String> columns) {
        return clauses.entrySet().stream()
                .filter(clause ->
                        clause.getValue().stream().anyMatch(each -> ColumnRename.isUsedIn(each, column, columns)))
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /** A projection is kept only as text. */
    private static Optional<String> projectionWith(TableDefinition table, String column) {
        return table.elements().stream()
                .filter(element -> element instanceof TableElement.Projection projection
                        && TOKEN.matcher(projection.text())
                                .results()
                                .anyMatch(token -> column.equals(token.group(1)) || column.equals(token.group(2))))
                .map(projection -> "the projection " + projection.name())
                .findFirst();
    }

    private static Set<String> namesOf(TableDefinition table) {
        return table.columns().stream().map(ColumnDefinition::name).collect(toSet());
    }
}

package io.shardgate.schema.ddl;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Table;
import io.shardgate.schema.TableDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Checks what DDL declares, beyond what compiling a table needs. A stored schema is not held to these rules, because an
 * earlier release did not have them.
 */
final class NewDefinitionChecks {
    private static final Set<String> INDEX_TYPES = Set.of(
            "bloom_filter",
            "full_text",
            "gin",
            "hypothesis",
            "inverted",
            "minmax",
            "ngrambf_v1",
            "set",
            "sparse_grams",
            "text",
            "tokenbf_v1",
            "vector_similarity");
    private static final Set<DataType> SAMPLE_TYPES =
            Set.of(SimpleType.UINT8, SimpleType.UINT16, SimpleType.UINT32, SimpleType.UINT64);

    private NewDefinitionChecks() {}

    /** Checks what the table has gained, compared with the table of its name among the {@code existing} ones. */
    static void check(Table table, Map<TableName, Table> existing) {
        Table before = existing.get(table.name());
        boolean isAltered = before != null && before.id().equals(table.id());
        List<TableElement> known =
                before == null ? List.of() : before.definition().elements();
        Set<List<Object>> names = new HashSet<>();
        for (TableElement element : table.definition().elements()) {
            boolean isDuplicate = !names.add(List.of(element.kind(), element.name()));
            if (isDuplicate && !isAltered && !known.equals(table.definition().elements())) {
                throw duplicate(element, table.name());
            }
            if (!known.contains(element)) {
                checkElement(element, table);
            }
        }
        checkSampleKey(table);
        checkTakesTtl(table);
        String path = zooKeeperPath(table);
        if (!path.isEmpty() && (before == null || !path.equals(zooKeeperPath(before)))) {
            existing.values().stream()
                    .filter(other -> path.equals(zooKeeperPath(other)))
                    .findFirst()
                    .ifPresent(other -> {
                        throw ErrorCode.REPLICA_ALREADY_EXISTS.exception(
                                "Table " + other.name()
                                        + " already has the ZooKeeper path " + path + ", and " + table.name()
                                        + " would not share its rows. Give each table a path of its own, or leave the path out");
                    });
        }
    }

    static ShardgateException duplicate(TableElement element, TableName table) {
        ErrorCode code = element.kind() == TableElement.Kind.PROJECTION
                ? ErrorCode.ILLEGAL_PROJECTION
                : ErrorCode.ILLEGAL_COLUMN;
        return code.exception("Table " + table + " already has the " + element.kind() + " " + element.name());
    }

    private static void checkElement(TableElement element, Table table) {
        if (element instanceof TableElement.Index index) {
            table.columns().checkNamesIn(index.expression(), table.name());
            String type = index.type().split("[ (]", 2)[0];
            if (!INDEX_TYPES.contains(type.toLowerCase(Locale.ROOT))) {
                throw ErrorCode.INCORRECT_QUERY.exception("The index " + index.name() + " has the unknown type " + type
                        + ". The types are " + new TreeSet<>(INDEX_TYPES));
            }
        } else if (element instanceof TableElement.Constraint constraint) {
            table.columns().checkNamesIn(constraint.condition(), table.name());
        }
    }

    private static void checkTakesTtl(Table table) {
        TableDefinition definition = table.definition();
        if (definition.hasTtl() && !definition.storage().engine().endsWith("MergeTree")) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    table.name() + " cannot have a TTL, because only the MergeTree engines do. "
                            + "Give the TTL to the table that stores the rows");
        }
    }

    private static void checkSampleKey(Table table) {
        StorageDefinition storage = table.definition().storage();
        Expression key = storage.sampleBy();
        if (key == null) {
            return;
        }
        if (storage.orderBy() == null || !storage.orderBy().contains(key)) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "SAMPLE BY " + SqlPrinter.print(key) + " must be one of the expressions of ORDER BY");
        }
        DataType type = table.columns().compile(key).type().withoutLowCardinality();
        if (!SAMPLE_TYPES.contains(type)) {
            throw ErrorCode.ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER.exception("SAMPLE BY " + SqlPrinter.print(key)
                    + " has type " + type + ", and must be an unsigned integer. Hash it, as in cityHash64(…)");
        }
    }

    /**
     * The path that a Replicated engine names, with the macros that differ between tables expanded. It is empty if there
     * is none, or if {@code {uuid}} makes it unique.
     */
    private static String zooKeeperPath(Table table) {
        StorageDefinition storage = table.definition().storage();
        if (!(table instanceof LocalTable local && local.engine().replicated())
                || storage.arguments().isEmpty()
                || !(storage.arguments().get(0) instanceof StringLiteral path)
                || path.value().contains("{uuid}")) {
            return "";
        }
        String expanded = path.value()
                .replace("{database}", table.name().database())
                .replace("{table}", table.name().table());
        return expanded.endsWith("/") ? expanded.substring(0, expanded.length() - 1) : expanded;
    }
}

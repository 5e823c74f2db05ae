package io.shardgate.gateway.clickhouse.mirror;

import io.shardgate.gateway.clickhouse.catalog.ServerColumn;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.gateway.clickhouse.catalog.SqlText;
import io.shardgate.gateway.clickhouse.client.Row;
import io.shardgate.gateway.clickhouse.standin.StandInSchema;
import io.shardgate.sql.ast.ColumnDefinition.Kind;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes a {@link ServerTable} of a table's rows in {@code system.tables} and {@code system.columns}.
 *
 * @param defaults the server's settings for the dedup windows of tables that are not Replicated
 * @param replicatedDefaults the same for Replicated tables
 */
record TableParser(
        Map<String, String> macros,
        VolatileFunctions volatileFunctions,
        Map<String, String> defaults,
        Map<String, String> replicatedDefaults) {

    private static final UUID NO_UUID = new UUID(0, 0);

    ServerTable parse(TableName name, Row table, List<Row> columns, String zooKeeperPath) {
        String engine = table.text("engine");
        SqlText storage = SqlText.of(table.text("engine_full"));
        SqlText create = SqlText.of(table.text("create_table_query"));
        List<TableName> views = IntStream.range(
                        0, table.texts("dependencies_table").size())
                .mapToObj(i -> new TableName(
                        table.texts("dependencies_database").get(i),
                        table.texts("dependencies_table").get(i)))
                .sorted(Comparator.comparing(TableName::toString))
                .toList();
        return new ServerTable(
                name,
                UUID.fromString(table.text("uuid")),
                table.number("changed_at"),
                zooKeeperPath,
                settingsIn(storage),
                !engine.endsWith("MergeTree")
                        ? Map.of()
                        : engine.startsWith("Replicated") ? replicatedDefaults : defaults,
                new ServerTable.Declaration(
                        engine,
                        argumentsIn(engine, storage),
                        table.text("partition_key"),
                        columns.stream().map(this::column).toList(),
                        checksIn(create),
                        engine.equals("MaterializedView") ? viewOutput(name, table, create) : null),
                views);
    }

    private ServerColumn column(Row row) {
        String kind = row.text("default_kind");
        String expression = row.text("default_expression");
        return new ServerColumn(
                row.text("name"),
                row.text("type"),
                kind.isEmpty() ? Kind.DEFAULT : Kind.valueOf(kind),
                expression,
                volatileFunctions.areCalledBy(SqlText.of(expression)));
    }

    /** The names are unquoted, and a Distributed table has at least its three. */
    private List<String> argumentsIn(String engine, SqlText storage) {
        if (!engine.equals(StandInSchema.DISTRIBUTED) && !engine.equals("Buffer")) {
            return List.of();
        }
        List<String> arguments = new ArrayList<>();
        for (SqlText argument : storage.firstList()) {
            arguments.add(arguments.size() < 3 && argument.size() == 1 ? argument.unquoted(0) : argument.toString());
        }
        while (arguments.size() < 3) {
            arguments.add("");
        }
        macros.forEach((macro, value) -> arguments.set(0, arguments.get(0).replace("{" + macro + "}", value)));
        return arguments;
    }

    /** Only those about inserts are kept, since others may hold passwords. */
    private static Map<String, String> settingsIn(SqlText storage) {
        Map<String, String> settings = new TreeMap<>();
        for (SqlText item : storage.after("SETTINGS").items()) {
            if (item.size() == 3
                    && (item.unquoted(0).contains("window") || item.unquoted(0).contains("insert"))) {
                settings.put(item.unquoted(0), item.unquoted(2));
            }
        }
        return settings;
    }

    private static Map<String, String> checksIn(SqlText create) {
        Map<String, String> checks = new TreeMap<>();
        for (SqlText element : create.firstList()) {
            if (element.is(0, "CONSTRAINT") && element.is(2, "CHECK")) {
                checks.put(element.unquoted(1), element.slice(3, element.size()).toString());
            }
        }
        return checks;
    }

    private ServerTable.@Nullable ViewOutput viewOutput(TableName view, Row table, SqlText create) {
        SqlText head = create.before("(");
        if (head.indexOf("REFRESH") >= 0) {
            return null;
        }
        return new ServerTable.ViewOutput(
                targetOf(view, table, head.after("TO")), volatileAliasesIn(SqlText.of(table.text("as_select"))));
    }

    private static TableName targetOf(TableName view, Row table, SqlText to) {
        if (table.has("target_table") && !table.text("target_table").isEmpty()) {
            return new TableName(table.text("target_database"), table.text("target_table"));
        }
        if (to.is(1, ".")) {
            return new TableName(to.unquoted(0), to.unquoted(2));
        }
        UUID uuid = UUID.fromString(table.text("uuid"));
        return new TableName(view.database(), uuid.equals(NO_UUID) ? ".inner." + view.table() : ".inner_id." + uuid);
    }

    /** The names that a query gives to values from the clock or chance, directly or through other such names. */
    private Set<String> volatileAliasesIn(SqlText select) {
        Map<String, List<SqlText>> aliased = select.aliasedExpressions();
        Set<String> found = new TreeSet<>();
        for (int known = -1; known < found.size(); ) {
            known = found.size();
            aliased.forEach((alias, values) -> {
                if (values.stream()
                        .anyMatch(value ->
                                volatileFunctions.areCalledBy(value) || !Collections.disjoint(value.names(), found))) {
                    found.add(alias);
                }
            });
        }
        return found;
    }
}

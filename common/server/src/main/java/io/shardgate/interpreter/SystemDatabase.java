package io.shardgate.interpreter;

import io.shardgate.query.context.Relation;
import io.shardgate.schema.Schema;
import io.shardgate.settings.SelectSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.TableName;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The tables of the database {@code system}: those of the providers, and those that every query has. */
final class SystemDatabase {
    /** The planner generates this table's rows. It is here to be listed and described. */
    private static final SystemTable NUMBERS =
            SystemTable.<Long>of("numbers", List::of).number("number", n -> n).build();

    private final List<SystemTableProvider> providers;
    private final List<SystemTable> provided;

    SystemDatabase(List<SystemTableProvider> providers) {
        this.providers = providers;
        provided = providers.stream().flatMap(some -> some.tables().stream()).toList();
    }

    List<SystemTable> tables() {
        return tables(StatementSettings.DEFAULTS)
                .sorted(Comparator.comparing(SystemTable::name))
                .toList();
    }

    /** See {@link SystemTableProvider#open}. */
    Optional<Relation> openToAll(TableName name, Session session) {
        return name.database().equals(Schema.SYSTEM_DATABASE)
                ? providers.stream()
                        .flatMap(some -> some.open(name.table(), session).stream())
                        .findFirst()
                : Optional.empty();
    }

    Optional<SystemTable> find(TableName name) {
        return find(name, StatementSettings.DEFAULTS);
    }

    /** @param settings those of the query that will read the table */
    Optional<SystemTable> find(TableName name, Settings settings) {
        return name.database().equals(Schema.SYSTEM_DATABASE)
                ? tables(settings)
                        .filter(table -> table.name().equals(name.table()))
                        .findFirst()
                        .map(table -> settings.get(SelectSettings.SKIP_UNAVAILABLE_SHARDS)
                                ? new SystemTable(table.name(), table.fields(), table.availableRows())
                                : table)
                : Optional.empty();
    }

    private Stream<SystemTable> tables(Settings settings) {
        return Stream.of(provided, SettingsTables.of(settings), List.of(NUMBERS))
                .flatMap(List::stream);
    }
}

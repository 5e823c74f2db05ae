package io.shardgate.interpreter;

import static io.shardgate.type.SimpleType.STRING;

import io.shardgate.format.registry.InputFormat;
import io.shardgate.format.registry.OutputFormat;
import io.shardgate.function.aggregate.AggregateFunctions;
import io.shardgate.function.scalar.StandardFunctions;
import io.shardgate.query.planner.ContextFunctions;
import io.shardgate.schema.engine.TableEngine;
import io.shardgate.sql.parser.SqlVocabulary;
import io.shardgate.type.EnumType;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The system tables that say what SQL can name here. Clients read them when they connect, to complete words. */
public final class FeatureTables implements SystemTableProvider {
    static final List<String> TABLE_FUNCTIONS = List.of("numbers", "viewIfPermitted");

    /** The parser or the planner handles these, so no registry has them. */
    private static final List<String> SYNTAX_FUNCTIONS = List.of("CAST", "arrayJoin", "row_number", "untuple");

    @Override
    public List<SystemTable> tables() {
        return List.of(
                functionTable(),
                names("aggregate_function_combinators", AggregateFunctions.combinators())
                        .build(),
                names("table_functions", TABLE_FUNCTIONS).build(),
                names("table_engines", engines()).build(),
                names("data_type_families", SqlVocabulary.typeFamilies()).build(),
                names("formats", formats())
                        .flag("is_input", inputFormats()::contains)
                        .flag("is_output", outputFormats()::contains)
                        .build(),
                SystemTable.of("keywords", SqlVocabulary::keywords)
                        .visibleToAll()
                        .text("keyword", word -> word)
                        .build(),
                // Shardgate has none of these, but clickhouse-client asks for them.
                withoutRows("dictionaries", "database", "name"),
                withoutRows("storage_policies", "policy_name"),
                withoutRows("warnings", "message"));
    }

    static List<String> functions() {
        return sorted(List.of(
                StandardFunctions.REGISTRY.names(),
                AggregateFunctions.names(),
                ContextFunctions.names(),
                SYNTAX_FUNCTIONS));
    }

    static List<String> engines() {
        return sorted(List.of(TableEngine.names(), List.of("Distributed", "MaterializedView", "View")));
    }

    static List<String> formats() {
        return sorted(List.of(inputFormats(), outputFormats()));
    }

    private static SystemTable functionTable() {
        SystemTable.Builder<String> table = names("functions", functions())
                .flag("is_aggregate", AggregateFunctions.names()::contains)
                .flag("case_insensitive", name -> !SYNTAX_FUNCTIONS.contains(name) || name.matches("CAST|row_number"))
                .text("alias_to", FeatureTables::aliasTo)
                .empty("origin", new EnumType(1, new TreeMap<>(Map.of(0, "System"))));
        // Grafana's editor selects these.
        Stream.of("description", "syntax", "arguments", "returned_value", "examples", "categories")
                .forEach(column -> table.empty(column, STRING));
        return table.build();
    }

    private static String aliasTo(String function) {
        String canonical = AggregateFunctions.names().contains(function)
                ? AggregateFunctions.canonical(function)
                : StandardFunctions.REGISTRY.canonicalName(function);
        return canonical.equals(function) ? "" : canonical;
    }

    private static List<String> inputFormats() {
        return Stream.of(InputFormat.values()).map(InputFormat::formatName).toList();
    }

    private static List<String> outputFormats() {
        return Stream.of(OutputFormat.values()).map(OutputFormat::formatName).toList();
    }

    private static SystemTable.Builder<String> names(String table, List<String> names) {
        return SystemTable.of(table, () -> names).visibleToAll().text("name", name -> name);
    }

    private static SystemTable withoutRows(String name, String... columns) {
        SystemTable.Builder<String> table = SystemTable.of(name, List::of);
        Stream.of(columns).forEach(column -> table.empty(column, STRING));
        return table.build();
    }

    private static List<String> sorted(List<Collection<String>> groups) {
        TreeSet<String> all = new TreeSet<>();
        groups.forEach(all::addAll);
        return List.copyOf(all);
    }
}

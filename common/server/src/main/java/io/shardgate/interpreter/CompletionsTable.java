package io.shardgate.interpreter;

import io.shardgate.auth.User;
import io.shardgate.function.aggregate.AggregateFunctions;
import io.shardgate.settings.SettingRegistry;
import io.shardgate.settings.StatementSettings;
import io.shardgate.settings.TableSettings;
import io.shardgate.sql.parser.SqlVocabulary;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/** {@code system.completions}: every word that a client may complete, with the kind of thing that it names. */
final class CompletionsTable {
    /** @param owner the database of a table, or the table of a column */
    private record Word(String text, String context, Optional<String> owner) {}

    private CompletionsTable() {}

    static SystemTable of(Function<User, List<String>> databases, Function<User, List<ListedTable>> tables) {
        return SystemTable.perUser("completions", user -> words(databases.apply(user), tables.apply(user)))
                .text("word", Word::text)
                .text("context", Word::context)
                .optionalText("belongs", Word::owner)
                .build();
    }

    private static List<Word> words(List<String> databases, List<ListedTable> tables) {
        Map<String, List<String>> byContext = new TreeMap<>(Map.of(
                "aggregate function combinator pair", combinedAggregates(),
                "data type", SqlVocabulary.typeFamilies(),
                "database", databases,
                "format", FeatureTables.formats(),
                "function", FeatureTables.functions(),
                "keyword", SqlVocabulary.keywords(),
                "merge tree setting", namesIn(TableSettings.OF_LOCAL_TABLES),
                "setting", namesIn(StatementSettings.REGISTRY),
                "table engine", FeatureTables.engines(),
                "table function", FeatureTables.TABLE_FUNCTIONS));
        List<Word> words = new ArrayList<>();
        byContext.forEach(
                (context, texts) -> texts.forEach(text -> words.add(new Word(text, context, Optional.empty()))));
        for (ListedTable table : tables) {
            String name = table.name().table();
            words.add(new Word(name, "table", Optional.of(table.name().database())));
            table.columns().forEach(column -> words.add(new Word(column.name(), "column", Optional.of(name))));
        }
        return words;
    }

    private static List<String> combinedAggregates() {
        return AggregateFunctions.names().stream()
                .flatMap(name -> AggregateFunctions.combinators().stream().map(suffix -> name + suffix))
                .toList();
    }

    private static List<String> namesIn(SettingRegistry settings) {
        return settings.entries().stream().map(SettingRegistry.Entry::name).toList();
    }
}

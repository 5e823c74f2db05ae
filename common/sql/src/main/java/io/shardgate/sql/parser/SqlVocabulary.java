package io.shardgate.sql.parser;

import io.shardgate.sql.grammar.ClickHouseLexer;
import io.shardgate.type.SimpleType;
import io.shardgate.type.WideIntegerType;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The words that the parser knows, for editors to complete. */
public final class SqlVocabulary {
    private static final String TYPES_WITH_ARGUMENTS = "AggregateFunction Array DateTime DateTime64 Decimal Decimal32"
            + " Decimal64 Decimal128 Decimal256 Enum Enum8 Enum16 FixedString JSON LowCardinality Map Nested Nullable"
            + " SimpleAggregateFunction Tuple";

    private SqlVocabulary() {}

    public static List<String> keywords() {
        Stream<String> literal = IntStream.rangeClosed(1, ClickHouseLexer.VOCABULARY.getMaxTokenType())
                .mapToObj(ClickHouseLexer.VOCABULARY::getLiteralName)
                .filter(Objects::nonNull)
                .filter(quoted -> quoted.matches("'[a-z]+'"))
                .map(quoted -> quoted.replace("'", "").toUpperCase(Locale.ROOT));
        // These have two spellings each, so the lexer has no literal for them.
        return Stream.concat(literal, Stream.of("ASC", "DESC")).sorted().toList();
    }

    /** The names of the types, without the aliases from other dialects. */
    public static List<String> typeFamilies() {
        return Stream.<Object[]>of(SimpleType.values(), WideIntegerType.values(), TYPES_WITH_ARGUMENTS.split(" ", -1))
                .flatMap(Stream::of)
                .map(Object::toString)
                .sorted()
                .toList();
    }
}

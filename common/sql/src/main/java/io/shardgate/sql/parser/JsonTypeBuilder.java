package io.shardgate.sql.parser;

import io.shardgate.column.BytesColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.settings.RequestLimits;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.grammar.ClickHouseParser.JsonOptionContext;
import io.shardgate.sql.grammar.ClickHouseParser.TypeArgumentContext;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DataType;
import io.shardgate.type.JsonType;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;

/** Builds a {@link JsonType} from its arguments, and orders them as ClickHouse prints them. */
final class JsonTypeBuilder {
    private static final TerminalReader NAMES = new TerminalReader(Map.of());
    private static final int DEFAULT_MAX_TYPES = 32;
    private static final int DEFAULT_MAX_PATHS = 1024;

    private final SortedMap<String, DataType> typedPaths = new TreeMap<>();
    private final SortedSet<String> skippedPaths = new TreeSet<>();
    // These two tune ClickHouse's storage, and have no effect here.
    private int maxTypes = DEFAULT_MAX_TYPES;
    private int maxPaths = DEFAULT_MAX_PATHS;

    private JsonTypeBuilder() {}

    static JsonType build(List<TypeArgumentContext> arguments) {
        JsonTypeBuilder builder = new JsonTypeBuilder();
        arguments.forEach(builder::add);
        builder.typedPaths.keySet().forEach(builder::checkNotSkipped);
        return builder.toType();
    }

    private void add(TypeArgumentContext argument) {
        if (argument.jsonOption() != null) {
            add(argument.jsonOption());
        } else if (argument.columnName() == null) {
            throw FailFastParser.syntaxError(argument.getStart(), "a path and its type, or SKIP, was expected");
        } else if (argument.columnName().getText().equalsIgnoreCase("skip")) {
            // `SKIP x` also reads as a path and a type.
            skippedPaths.add(checked(argument.type().getText()));
        } else {
            String path = checked(NAMES.columnName(argument.columnName()));
            if (typedPaths.put(path, DataTypeBuilder.type(argument.type())) != null) {
                throw ErrorCode.BAD_ARGUMENTS.exception("The path " + path + " of a JSON type is given two types");
            }
        }
    }

    private void add(JsonOptionContext option) {
        if (option.STRING() != null) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "SKIP REGEXP in a JSON type is not implemented. List the paths, each after SKIP");
        } else if (option.number() == null) {
            skippedPaths.add(checked(NAMES.columnName(option.columnName())));
            return;
        }
        switch (option.WORD().getText()) {
            case "max_dynamic_types" -> maxTypes = DataTypeBuilder.integer(option.number());
            case "max_dynamic_paths" -> maxPaths = DataTypeBuilder.integer(option.number());
            default ->
                throw ErrorCode.BAD_ARGUMENTS.exception(
                        "JSON has the parameters max_dynamic_paths and max_dynamic_types, not "
                                + option.WORD().getText());
        }
    }

    private static String checked(String path) {
        int most = RequestLimits.DEFAULTS.nesting();
        if (path.chars().filter(c -> c == '.').count() >= most) {
            throw ErrorCode.TOO_DEEP_RECURSION.exception("A path of a JSON type has more than " + most + " names");
        }
        return path;
    }

    private void checkNotSkipped(String typed) {
        for (int end = typed.length(); end >= 0; end = typed.lastIndexOf('.', end - 1)) {
            if (skippedPaths.contains(typed.substring(0, end))) {
                throw ErrorCode.BAD_ARGUMENTS.exception(
                        "The path " + typed + " of a JSON type has a type, and is skipped too");
            }
        }
    }

    private JsonType toType() {
        StringJoiner parameters = new StringJoiner(", ");
        if (maxTypes != DEFAULT_MAX_TYPES) {
            parameters.add("max_dynamic_types=" + maxTypes);
        }
        if (maxPaths != DEFAULT_MAX_PATHS) {
            parameters.add("max_dynamic_paths=" + maxPaths);
        }
        typedPaths.forEach((path, type) -> parameters.add(
                (path.equalsIgnoreCase("skip") ? "`" + path + "`" : SqlPrinter.quoteIdentifier(path)) + " " + type));
        skippedPaths.forEach(path -> parameters.add("SKIP " + SqlPrinter.quoteIdentifier(path)));
        JsonType declared = new JsonType(parameters.toString(), typedPaths, skippedPaths, "{}");
        return typedPaths.isEmpty()
                ? declared
                : new JsonType(declared.parameters(), typedPaths, skippedPaths, storedEmptyObject(declared));
    }

    /** Creating the parser also refuses the types that a path cannot have. */
    private static String storedEmptyObject(JsonType type) {
        BytesColumn stored = new BytesColumn(0);
        byte[] empty = {'{', '}'};
        TextCodecs.parser(type, StatementSettings.DEFAULTS).parse(empty, 0, empty.length, stored);
        return stored.getString(0);
    }
}

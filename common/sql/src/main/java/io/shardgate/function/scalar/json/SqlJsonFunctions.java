package io.shardgate.function.scalar.json;

import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT8;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.sql.ast.SqlEscapes;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.DataType;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The JSON functions of standard SQL, whose path is one string such as {@code $.items[0].name}. */
public final class SqlJsonFunctions {
    private static final String NAME = "[\\w$]+|\"(?:[^\"\\\\]|\\\\.)*\"|'(?:[^'\\\\]|\\\\.)*'";
    private static final String RANGE = "\\s*(\\d{1,9})(?:\\s+to\\s+(\\d{1,9}))?\\s*";
    private static final Pattern STEP = Pattern.compile("(?i)\\.?\\[(?P<positions>\\s*\\*\\s*|" + RANGE + "(?:," + RANGE
            + ")*)\\]|\\.(?P<dotted>" + NAME + ")|\\.?\\[\\s*(?P<bracketed>" + NAME + ")\\s*\\]");
    private static final Pattern RANGES = Pattern.compile("(?i)" + RANGE);

    /** Adds the children of a node that one step of a path selects. */
    @FunctionalInterface
    private interface Step {
        void select(JsonDocument json, int node, IntArrayList into);
    }

    /** Appends a function's result for all the values that its path selects. */
    @FunctionalInterface
    private interface Result {
        void append(JsonDocument json, IntArrayList matches, Column into);
    }

    private SqlJsonFunctions() {}

    public static void register(FunctionRegistry registry) {
        define(
                registry,
                "JSON_EXISTS",
                UINT8,
                (json, matches, into) -> JsonConverter.appendLong(matches.isEmpty() ? 0 : 1, into));
        define(registry, "JSON_VALUE", STRING, SqlJsonFunctions::firstScalar);
        define(registry, "JSON_QUERY", STRING, SqlJsonFunctions::all);
    }

    private static void define(FunctionRegistry registry, String name, DataType type, Result result) {
        registry.strict(name, 2, 2, arguments -> {
            List<Step> path = path(arguments);
            return JsonFunctions.document(arguments).transform(type, column -> {
                JsonDocument json = new JsonDocument();
                IntArrayList matches = new IntArrayList();
                return ColumnLoops.build(type, column.size(), (row, into) -> {
                    select(json, json.root((BytesColumn) column, row), path, matches);
                    result.append(json, matches, into);
                });
            });
        });
    }

    private static void select(JsonDocument json, int root, List<Step> path, IntArrayList matches) {
        matches.clear();
        if (root != JsonDocument.MISSING) {
            matches.add(root);
        }
        for (int step = 0; step < path.size(); step++) {
            int parents = matches.size();
            for (int i = 0; i < parents; i++) {
                path.get(step).select(json, matches.getInt(i), matches);
            }
            matches.removeElements(0, parents);
        }
    }

    private static void firstScalar(JsonDocument json, IntArrayList matches, Column into) {
        for (int i = 0; i < matches.size(); i++) {
            if (!json.kind(matches.getInt(i)).isContainer()) {
                JsonConverter.appendText(json.text(matches.getInt(i)), into);
                return;
            }
        }
        into.appendZero();
    }

    private static void all(JsonDocument json, IntArrayList matches, Column into) {
        TextBuffer text = json.scratch();
        for (int i = 0; i < matches.size(); i++) {
            json.print(
                    matches.getInt(i),
                    i == 0 ? text.append('[') : text.append(',').append(' '));
            ExpressionLimits.checkSize(text.end());
        }
        JsonConverter.appendText(matches.isEmpty() ? text : text.append(']'), into);
    }

    private static List<Step> path(FunctionArguments arguments) {
        String path = arguments.constantString(1).strip();
        List<Step> steps = new ArrayList<>();
        Matcher step = STEP.matcher(path);
        int at = 1;
        for (; at < path.length() && step.find(at) && step.start() == at; at = step.end()) {
            String positions = step.group("positions");
            steps.add(
                    positions != null
                            ? elements(positions)
                            : member(Objects.requireNonNullElse(step.group("dotted"), "" + step.group("bracketed"))));
        }
        if (!path.startsWith("$") || at < path.length()) {
            throw arguments.badArguments("cannot read the path " + SqlPrinter.quoteString(path)
                    + ". After $ it can have .key, [\"key\"], [0], [0 to 2] and [*]");
        }
        return steps;
    }

    private static Step member(String name) {
        byte[] key = (name.startsWith("\"") || name.startsWith("'") ? SqlEscapes.unquote(name) : name).getBytes(UTF_8);
        return (json, node, into) -> {
            int value = json.member(node, key, 0, key.length);
            if (value != JsonDocument.MISSING) {
                into.add(value);
            }
        };
    }

    /** Positions count from 0, and a range leaves out its end. */
    private static Step elements(String positions) {
        IntArrayList bounds = positions.contains("*") ? IntArrayList.of(0, Integer.MAX_VALUE) : new IntArrayList();
        for (Matcher range = RANGES.matcher(positions); range.find(); ) {
            bounds.add(Integer.parseInt(range.group(1)));
            bounds.add(range.group(2) == null ? bounds.topInt() + 1 : Integer.parseInt(range.group(2)));
        }
        return (json, array, into) -> {
            for (int i = 0; i < bounds.size() && json.kind(array) == JsonKind.ARRAY; i += 2) {
                int node = json.at(array, bounds.getInt(i) + 1L);
                for (int at = bounds.getInt(i); at < bounds.getInt(i + 1) && node != JsonDocument.MISSING; at++) {
                    into.add(node);
                    node = json.after(array, node);
                }
                ExpressionLimits.checkSize((long) Integer.BYTES * into.size());
            }
        };
    }
}

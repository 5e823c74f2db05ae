package io.shardgate.function.scalar.string;

import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;

import com.google.re2j.Pattern;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.text.Ascii;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import java.util.List;

/** The functions that match, extract, replace and split by a regular expression, which must be a constant. */
public final class RegexpFunctions {
    private static final DataType STRINGS = new ArrayType(STRING);

    /** Appends the result for the string {@code text[from, to)}, which the search has been given. */
    @FunctionalInterface
    private interface Operation {
        void append(RegexpSearch search, byte[] text, int from, int to, Column into);
    }

    private RegexpFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict(
                "match regexp_matches",
                2,
                2,
                arguments -> build(
                        arguments.text(0),
                        pattern(arguments, 1),
                        UINT8,
                        (search, text, from, to, into) -> ((LongColumn) into).append(search.find(from) ? 1 : 0)));
        registry.strict("multiMatchAny", 2, 2, RegexpFunctions::matchesAny);
        registry.strict(
                "countMatches",
                2,
                2,
                arguments -> build(arguments.string(0), pattern(arguments, 1), UINT64, RegexpFunctions::count));
        registry.strict("extract", 2, 2, RegexpFunctions::extract);
        registry.strict("regexpExtract regexp_extract regexp_substr", 2, 3, RegexpFunctions::extract);
        registry.strict("extractAll", 2, 2, RegexpFunctions::extractAll);
        registry.strict("extractGroups", 2, 2, RegexpFunctions::firstGroups);
        registry.strict("extractAllGroupsVertical extractAllGroups", 2, 2, RegexpFunctions::groupsOfEachMatch);
        registry.strict("extractAllGroupsHorizontal", 2, 2, RegexpFunctions::matchesOfEachGroup);
        registry.strict("splitByRegexp", 2, 3, RegexpFunctions::split);
        registry.strict("replaceRegexpAll regexp_replace", 3, 3, arguments -> replace(arguments, Integer.MAX_VALUE));
        registry.strict("replaceRegexpOne", 3, 3, arguments -> replace(arguments, 1));
    }

    private static ExpressionNode build(ExpressionNode strings, Pattern pattern, DataType type, Operation operation) {
        return strings.transform(type, column -> {
            BytesColumn texts = (BytesColumn) column;
            RegexpSearch search = new RegexpSearch(pattern);
            return ColumnLoops.build(
                    type,
                    texts.size(),
                    (row, into) -> operation.append(
                            search.reset(texts, row), texts.bytes(), texts.start(row), texts.end(row), into));
        });
    }

    private static ExpressionNode matchesAny(FunctionArguments arguments) {
        List<Pattern> patterns =
                arguments.constantStrings(1).stream().map(RegexpSearch::compile).toList();
        return arguments.string(0).transform(UINT8, column -> {
            BytesColumn texts = (BytesColumn) column;
            List<RegexpSearch> searches =
                    patterns.stream().map(RegexpSearch::new).toList();
            return ColumnLoops.flags(texts.size(), row -> {
                for (int i = 0; i < searches.size(); i++) {
                    if (searches.get(i).reset(texts, row).find(texts.start(row))) {
                        return true;
                    }
                }
                return false;
            });
        });
    }

    private static void count(RegexpSearch search, byte[] text, int from, int to, Column into) {
        long count = 0;
        for (int at = from; search.find(at); at = search.next()) {
            count += search.isEmpty() ? 0 : 1;
        }
        ((LongColumn) into).append(count);
    }

    /** Without a group's number, the result is the first group, or the whole match if the pattern has no group. */
    private static ExpressionNode extract(FunctionArguments arguments) {
        Pattern pattern = pattern(arguments, 1);
        int group = arguments.constantInt(2, Math.min(1, pattern.groupCount()));
        checkGroup(arguments, group, pattern);
        return build(arguments.string(0), pattern, STRING, (search, text, from, to, into) -> {
            if (search.find(from)) {
                search.appendGroup(group, (BytesColumn) into);
            } else {
                into.appendZero();
            }
        });
    }

    /** As in ClickHouse, an empty match ends the search. */
    private static ExpressionNode extractAll(FunctionArguments arguments) {
        Pattern pattern = pattern(arguments, 1);
        int group = Math.min(1, pattern.groupCount());
        return build(arguments.string(0), pattern, STRINGS, (search, text, from, to, into) -> {
            ListColumn lists = (ListColumn) into;
            for (int at = from; search.find(at) && !search.isEmpty(); at = search.end()) {
                search.appendGroup(group, (BytesColumn) lists.child(0));
            }
            lists.endRow();
        });
    }

    private static ExpressionNode firstGroups(FunctionArguments arguments) {
        Pattern pattern = patternWithGroups(arguments);
        return build(arguments.string(0), pattern, STRINGS, (search, text, from, to, into) -> {
            if (search.find(from)) {
                appendGroups(search, pattern, (ListColumn) into);
            } else {
                into.appendZero();
            }
        });
    }

    private static ExpressionNode groupsOfEachMatch(FunctionArguments arguments) {
        Pattern pattern = patternWithGroups(arguments);
        return build(arguments.string(0), pattern, new ArrayType(STRINGS), (search, text, from, to, into) -> {
            ListColumn matches = (ListColumn) into;
            for (int at = from; at < to && search.find(at); at = search.next()) {
                appendGroups(search, pattern, (ListColumn) matches.child(0));
            }
            matches.endRow();
        });
    }

    private static ExpressionNode matchesOfEachGroup(FunctionArguments arguments) {
        int groups = patternWithGroups(arguments).groupCount();
        ExpressionNode byMatch = groupsOfEachMatch(arguments);
        return byMatch.transform(byMatch.type(), column -> {
            ListColumn matches = (ListColumn) column;
            Column values = ((ListColumn) matches.child(0)).child(0);
            return ColumnLoops.build(byMatch.type(), matches.size(), (row, into) -> {
                ListColumn byGroup = (ListColumn) ((ListColumn) into).child(0);
                for (int group = 0; group < groups; group++) {
                    for (int match = matches.start(row); match < matches.end(row); match++) {
                        byGroup.child(0).appendRange(values, match * groups + group, match * groups + group + 1);
                    }
                    byGroup.endRow();
                }
                ((ListColumn) into).endRow();
            });
        });
    }

    private static void appendGroups(RegexpSearch search, Pattern pattern, ListColumn into) {
        for (int group = 1; group <= pattern.groupCount(); group++) {
            search.appendGroup(group, (BytesColumn) into.child(0));
            ExpressionLimits.checkSize(into.byteSize());
        }
        into.endRow();
    }

    /** As in ClickHouse, an empty match ends the splitting, and an empty pattern splits into bytes. */
    private static ExpressionNode split(FunctionArguments arguments) {
        Pattern pattern = pattern(arguments, 0);
        if (pattern.pattern().isEmpty()) {
            return SplitFunctions.bySeparator(arguments);
        }
        int limit = SplitFunctions.limit(arguments, 2);
        return build(arguments.string(1), pattern, STRINGS, (search, text, from, to, into) -> {
            ListColumn lists = (ListColumn) into;
            BytesColumn parts = (BytesColumn) lists.child(0);
            int start = from;
            for (; search.find(start) && !search.isEmpty(); start = search.end()) {
                parts.append(text, start, search.start());
            }
            parts.append(text, start, to);
            SplitFunctions.endRow(lists, limit);
        });
    }

    private static ExpressionNode replace(FunctionArguments arguments, int times) {
        Pattern pattern = pattern(arguments, 1);
        byte[] replacement = arguments.constantBytes(2);
        for (int at = 0; at + 1 < replacement.length; at += replacement[at] == '\\' ? 2 : 1) {
            if (replacement[at] == '\\' && Ascii.isDigit(replacement[at + 1])) {
                checkGroup(arguments, replacement[at + 1] - '0', pattern);
            }
        }
        if (pattern.pattern().isEmpty()) {
            return arguments.string(0).cast(STRING);
        }
        return arguments.string(0).transform(STRING, column -> {
            BytesColumn texts = (BytesColumn) column;
            RegexpSearch search = new RegexpSearch(pattern);
            return ColumnLoops.strings(texts.size(), (row, into) -> {
                int done = texts.start(row);
                search.reset(texts, row);
                for (int count = 0, at = done; count < times && search.find(at); count++, at = search.next()) {
                    appendReplacement(replacement, search, into.append(texts.bytes(), done, search.start()));
                    done = search.end();
                }
                into.append(texts.bytes(), done, texts.end(row));
            });
        });
    }

    /** In the replacement, {@code \1} stands for a group, and a backslash before any other character escapes it. */
    private static void appendReplacement(byte[] replacement, RegexpSearch search, TextBuffer into) {
        int at = 0;
        while (at < replacement.length) {
            ExpressionLimits.checkSize(into.end());
            int escaped = replacement[at] == '\\' && at + 1 < replacement.length ? replacement[at + 1] : 0;
            if (Ascii.isDigit(escaped)) {
                search.appendGroup(escaped - '0', into);
            } else {
                into.append(escaped != 0 ? escaped : replacement[at]);
            }
            at += escaped != 0 ? 2 : 1;
        }
    }

    private static void checkGroup(FunctionArguments arguments, int group, Pattern pattern) {
        if (group < 0 || group > pattern.groupCount()) {
            throw arguments.badArguments("refers to group " + group + " of " + pattern.groupCount());
        }
    }

    private static Pattern patternWithGroups(FunctionArguments arguments) {
        Pattern pattern = pattern(arguments, 1);
        if (pattern.groupCount() == 0) {
            throw arguments.badArguments("needs a regular expression with a group");
        }
        return pattern;
    }

    private static Pattern pattern(FunctionArguments arguments, int index) {
        return RegexpSearch.compile(arguments.constantBytes(index));
    }
}

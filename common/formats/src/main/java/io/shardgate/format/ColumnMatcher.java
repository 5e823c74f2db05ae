package io.shardgate.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.text.ParseErrors;
import io.shardgate.type.Field;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Matches the field names of a header or a JSON object to the table's columns, and remembers the names that match none.
 *
 * <p>It tries the exact name first, then a name that differs only in letter case and surrounding spaces, and last a
 * <i>similar</i> name, which may also differ in inner spaces and punctuation. A similar name gets only a column that no
 * other field has filled.
 */
public final class ColumnMatcher {
    /** The column index of a field that matches no column. */
    public static final int NONE = -1;

    private static final int AMBIGUOUS = -2;
    private static final int[] NO_COLUMNS = {};
    private static final Pattern SPACES_AND_PUNCTUATION = Pattern.compile("[\\s\\p{Z}\\p{P}]+");
    private static final int MAX_FIELDS = 16_384;
    public static final int MAX_REMEMBERED = 32;

    private final List<Field> fields;
    private final int columnCount;
    private final int retiredEnd;
    private final Settings settings;
    private final Map<String, Integer> exact = new HashMap<>();
    private final Map<String, Integer> loose = new HashMap<>();
    private final Map<String, int[]> similar = new HashMap<>();
    private final Set<String> skipped = new LinkedHashSet<>();

    /**
     * @param fields the columns, then up to {@code retiredEnd} the {@linkplain ReaderInput#firstRetired retired} fields,
     *     and then anything else that a field may name, such as the elements of tuples
     */
    ColumnMatcher(List<Field> fields, int columnCount, int retiredEnd, Settings settings) {
        this.retiredEnd = retiredEnd;
        this.fields = fields;
        this.columnCount = columnCount;
        this.settings = settings;
    }

    /**
     * Returns the column with this name, or else the one that differs only in letter case and surrounding spaces, or
     * else {@link #NONE}.
     */
    public int find(String name) {
        if (exact.isEmpty()) {
            for (int i = 0; i < fields.size(); i++) {
                exact.putIfAbsent(fields.get(i).name(), i);
            }
        }
        Integer index = exact.get(name);
        if (index != null) {
            return index;
        }
        if (loose.isEmpty()) {
            exact.forEach((known, i) -> loose.merge(withoutCaseAndPadding(known), i, (first, second) -> AMBIGUOUS));
        }
        int found = loose.getOrDefault(withoutCaseAndPadding(name), NONE);
        if (found == AMBIGUOUS) {
            throw badField(name, "could name several columns, which differ only in letter case. Spell it exactly");
        }
        return found;
    }

    /** Returns the columns whose names differ from this one only in letter case, spaces and punctuation. */
    public int[] similarTo(String name) {
        if (similar.isEmpty()) {
            IntStream.range(0, fields.size())
                    .boxed()
                    .collect(groupingBy(i -> lettersOf(fields.get(i).name())))
                    .forEach((letters, columns) -> similar.put(
                            letters, columns.stream().mapToInt(i -> i).toArray()));
        }
        String letters = lettersOf(name);
        // A name that still has quotes was split with the wrong dialect, which would leave quotes around its values
        // too. It must not match.
        boolean isQuoted = name.strip().startsWith("\"") || name.strip().startsWith("'");
        return letters.isEmpty() || isQuoted ? NO_COLUMNS : similar.getOrDefault(letters, NO_COLUMNS);
    }

    /**
     * Returns the only candidate that no other field has filled, or {@link #NONE}. Refuses the name if several are
     * left.
     */
    public int onlyUnfilled(String name, int[] candidates, IntPredicate isFilled) {
        int found = NONE;
        for (int candidate : candidates) {
            if (isFilled.test(candidate)) {
                continue;
            }
            if (found != NONE) {
                throw badField(
                        name,
                        "could name the column " + fields.get(found).name() + " or "
                                + fields.get(candidate).name() + ". Spell it exactly");
            }
            found = candidate;
        }
        return found;
    }

    /** Returns how many different columns these names could fill. */
    public int countKnown(List<String> names) {
        BitSet known = new BitSet();
        for (String name : names) {
            int column = find(name);
            IntStream candidates = column == NONE ? Arrays.stream(similarTo(name)) : IntStream.of(column);
            candidates.filter(candidate -> !known.get(candidate)).findFirst().ifPresent(known::set);
        }
        return known.cardinality();
    }

    /** Whether a field that was matched to this position is stored, and not skipped as unknown or retired. */
    public boolean fillsColumn(int column) {
        return column != NONE && (column < columnCount || column >= retiredEnd);
    }

    public boolean isExact(String name, int column) {
        return column != NONE && fields.get(column).name().equals(name);
    }

    /** Records that an unknown field is skipped, or refuses it if the settings do not allow skipping. */
    public void skip(String name) {
        if (!settings.get(FormatSettings.SKIP_UNKNOWN_FIELDS)) {
            throw badField(name, "names no column. Add the column, or set input_format_skip_unknown_fields=1");
        }
        noteSkipped(name);
    }

    /** Records that a field is skipped, so that the reply names it. */
    public void noteSkipped(String name) {
        if (skipped.size() < MAX_REMEMBERED) {
            skipped.add(excerpt(name));
        }
    }

    Set<String> skipped() {
        return Collections.unmodifiableSet(skipped);
    }

    /** Returns the mapping for data without a header, in which field {@code i} fills column {@code i}. */
    public int[] byPosition() {
        int[] columns = new int[columnCount];
        Arrays.setAll(columns, i -> i);
        return columns;
    }

    /** Returns the column that each field of a header fills, or {@link #NONE} for a field that is skipped. */
    public int[] byHeader(List<String> names) {
        if (!settings.get(FormatSettings.USE_HEADER_NAMES)) {
            return byPosition();
        }
        return byName(names);
    }

    public int[] byName(List<String> names) {
        int[] columns = names.stream().mapToInt(this::find).toArray();
        Set<String> given = new HashSet<>(names);
        BitSet taken = new BitSet();
        for (int i = 0; i < columns.length; i++) {
            String name = names.get(i);
            if (columns[i] != NONE
                    && !isExact(name, columns[i])
                    && given.contains(fields.get(columns[i]).name())) {
                columns[i] = NONE;
            }
            take(name, columns[i], taken);
        }
        BitSet named = (BitSet) taken.clone();
        for (int i = 0; i < columns.length; i++) {
            String name = names.get(i);
            if (columns[i] == NONE && !name.isBlank()) {
                columns[i] = onlyUnfilled(name, similarTo(name), named::get);
                take(name, columns[i], taken);
                if (columns[i] == NONE) {
                    skip(name);
                }
            }
        }
        taken.stream()
                .filter(column -> !fillsColumn(column))
                .forEach(column -> noteSkipped(fields.get(column).name()));
        taken.clear(columnCount, retiredEnd);
        if (taken.isEmpty()) {
            throw noneKnown(String.join(", ", names));
        }
        return columns;
    }

    private void take(String name, int column, BitSet taken) {
        if (column != NONE) {
            if (taken.get(column)) {
                throw repeated(name, column);
            }
            taken.set(column);
        }
    }

    /** Checks a header's types, given the result of {@link #byHeader}. */
    public void checkTypes(int[] columns, List<String> types) {
        if (!settings.get(FormatSettings.USE_HEADER_TYPES)) {
            return;
        }
        if (types.size() != columns.length) {
            throw ErrorCode.INCORRECT_DATA.exception(
                    "The header has " + types.size() + " types for " + columns.length + " fields");
        }
        for (int i = 0; i < columns.length; i++) {
            Field field = fillsColumn(columns[i]) ? fields.get(columns[i]) : null;
            if (field != null && !HeaderTypes.describes(types.get(i), field.type())) {
                throw badField(
                        field.name(),
                        "is declared as '" + excerpt(types.get(i)) + "', but its column is " + field.type());
            }
        }
    }

    /**
     * Refuses a row or a header with too many fields. The table's width is no bound, since unknown fields may be
     * skipped.
     */
    public static int checkCount(long count) {
        if (count > MAX_FIELDS) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "A row has more than " + MAX_FIELDS + " fields. Check the format's name");
        }
        return (int) count;
    }

    public ShardgateException repeated(String name, int column) {
        return badField(
                name,
                isExact(name, column)
                        ? "is given twice"
                        : "is given twice: another field fits the column "
                                + fields.get(column).name() + " too. Spell one of them exactly");
    }

    public ShardgateException noneKnown(String given) {
        String columns = fields.stream().limit(columnCount).map(Field::name).collect(joining(", "));
        return ErrorCode.INCORRECT_DATA
                .exception("None of the fields names a column: found '" + excerpt(given) + "', expected some of "
                        + excerpt(columns))
                .withDetail("value", excerpt(given));
    }

    private static ShardgateException badField(String name, String predicate) {
        return ErrorCode.INCORRECT_DATA
                .exception("The field '" + excerpt(name) + "' " + predicate)
                .withDetail("column", excerpt(name));
    }

    /** A name from the data, shortened and escaped for a message. */
    public static String excerpt(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return ParseErrors.excerpt(bytes, 0, bytes.length);
    }

    /** What is left of a name when names are matched as loosely as they ever are. */
    public static String lettersOf(String name) {
        return SPACES_AND_PUNCTUATION.matcher(name).replaceAll("").toLowerCase(Locale.ROOT);
    }

    private static String withoutCaseAndPadding(String name) {
        return name.replace('\u00A0', ' ').strip().toLowerCase(Locale.ROOT);
    }
}

package io.shardgate.format.delimited;

import io.shardgate.error.ShardgateException;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.HeaderKind;
import io.shardgate.format.IncompleteRowException;
import io.shardgate.format.InputBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the line of column names near the top of a CSV or TabSeparated file, and the delimiter that splits it.
 *
 * <p>Lines above the header count as a title, and must have fewer filled cells than both the header and the table. A
 * guessed title or header could really be a row of data, so the result lists those lines, and {@link DelimitedReader}
 * refuses the file if one of them parses as a row.
 */
final class HeaderDetector {
    static final int SEARCH_BYTES = 256 << 10;
    private static final int MAX_TITLE_LINES = 10;

    private final InputBuffer input;
    private final ColumnMatcher matcher;
    private final int width;
    private final HeaderKind declared;
    private final boolean trimsNames;

    /**
     * A line that may be the header, from offset {@code start} to {@code end}.
     *
     * @param known how many columns the line names
     * @param isExact whether it is the first line, and each of its cells is exactly a column's name
     * @param doubtful the offsets of the lines that are only guessed to be a title or a header
     * @param passedOver how many lines above it are not empty
     */
    record Found(
            LineSplitter splitter,
            List<String> names,
            int known,
            boolean isExact,
            List<Integer> doubtful,
            int passedOver,
            int start,
            int end) {
        boolean isBetterThan(@Nullable Found other) {
            return other == null || (isExact == other.isExact ? known > other.known : isExact);
        }
    }

    HeaderDetector(InputBuffer input, ColumnMatcher matcher, int width, HeaderKind declared, boolean trimsNames) {
        this.input = input;
        this.matcher = matcher;
        this.width = width;
        this.declared = declared;
        this.trimsNames = trimsNames;
    }

    /** Tries each splitter and returns the best header, or null if there is none. Consumes no input. */
    @Nullable
    Found find(List<LineSplitter> splitters) {
        input.has(SEARCH_BYTES);
        Found best = null;
        for (LineSplitter splitter : splitters) {
            Found found = find(splitter);
            if (found != null && found.isBetterThan(best)) {
                best = found;
            }
        }
        return best;
    }

    private @Nullable Found find(LineSplitter splitter) {
        Found best = null;
        List<Integer> title = new ArrayList<>();
        int passedOver = 0;
        int widestAbove = 0;
        int at = input.position;
        for (int line = 0; line <= MAX_TITLE_LINES && at < input.limit && widestAbove < width; line++) {
            try {
                int start = at;
                at = splitter.split(input, start);
                int filled = splitter.countFilled();
                List<String> texts = filled > widestAbove ? splitter.strings() : List.of();
                int known = matcher.countKnown(texts);
                boolean isExact = known > 0 && widestAbove == 0 && areExact(texts, splitter);
                if (isExact || isConvincing(known, splitter, widestAbove > 0)) {
                    List<Integer> doubtful = new ArrayList<>(title);
                    // A format that promises a header leaves no doubt, unless an earlier line could be that header.
                    if (declared == HeaderKind.NONE ? !isExact : best != null) {
                        doubtful.add(start);
                    }
                    Found found = new Found(splitter, texts, known, isExact, doubtful, passedOver, start, at);
                    // A title of one word may resemble a column's name, so a better line may yet follow it.
                    if (isExact || known > 1) {
                        return found;
                    }
                    best = best == null ? found : best;
                }
                if (filled > 0 || declared == HeaderKind.NONE) {
                    title.add(start);
                }
                passedOver += filled > 0 || splitter.count() > 1 ? 1 : 0;
                widestAbove = Math.max(widestAbove, filled);
            } catch (IncompleteRowException | ShardgateException noHeaderThisWay) {
                break;
            }
        }
        return best;
    }

    private boolean areExact(List<String> texts, LineSplitter splitter) {
        return IntStream.range(0, texts.size())
                .mapToObj(cell ->
                        trimsNames && !splitter.isQuoted(cell) ? texts.get(cell).strip() : texts.get(cell))
                .allMatch(name -> matcher.isExact(name, matcher.find(name)));
    }

    private boolean isConvincing(int known, LineSplitter splitter, boolean belowTitle) {
        if (declared != HeaderKind.NONE) {
            return known > (belowTitle ? 1 : 0);
        } else if (known > 1) {
            return known == width || 2 * known > splitter.countFilled();
        }
        return known == 1 && !belowTitle && (width == 1 || splitter.count() == 1);
    }
}

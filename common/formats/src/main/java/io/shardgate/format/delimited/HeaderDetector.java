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
 * Finds the line of column names at the top of a CSV or TabSeparated file, and the delimiter that it shows. The lines
 * above it are a title, which must be narrower than both the header and the table. Any of these lines could be a row
 * instead, so the search says which of them the reader must rule that out for.
 */
final class HeaderDetector {
    static final int WINDOW_BYTES = 256 << 10;
    private static final int MAX_TITLE_LINES = 10;

    private final InputBuffer input;
    private final ColumnMatcher matcher;
    private final int width;
    private final HeaderKind promised;
    private final boolean trimsNames;

    /**
     * @param known how many columns the line names
     * @param isExact whether it is the first line, and each of its cells is exactly a column's name
     * @param doubtful where the lines start that are only guessed to be a title or a header
     * @param passedOver how many lines above it are not empty
     */
    record Found(
            LineSplitter cells,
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

    HeaderDetector(InputBuffer input, ColumnMatcher matcher, int width, HeaderKind promised, boolean trimsNames) {
        this.input = input;
        this.matcher = matcher;
        this.width = width;
        this.promised = promised;
        this.trimsNames = trimsNames;
    }

    /** Consumes nothing. */
    @Nullable
    Found find(List<LineSplitter> splitters) {
        input.has(WINDOW_BYTES);
        Found best = null;
        for (LineSplitter cells : splitters) {
            Found found = find(cells);
            if (found != null && found.isBetterThan(best)) {
                best = found;
            }
        }
        return best;
    }

    private @Nullable Found find(LineSplitter cells) {
        Found best = null;
        List<Integer> title = new ArrayList<>();
        int passedOver = 0;
        int widestAbove = 0;
        int at = input.position;
        for (int line = 0; line <= MAX_TITLE_LINES && at < input.limit && widestAbove < width; line++) {
            try {
                int start = at;
                at = cells.split(input, start);
                int filled = cells.countFilled();
                List<String> texts = filled > widestAbove ? cells.strings() : List.of();
                int known = matcher.countKnown(texts);
                boolean isExact = known > 0 && widestAbove == 0 && areExact(texts, cells);
                if (isExact || isConvincing(known, cells, widestAbove > 0)) {
                    List<Integer> doubtful = new ArrayList<>(title);
                    // A format that promises a header leaves no doubt, unless an earlier line could be that header.
                    if (promised == HeaderKind.NONE ? !isExact : best != null) {
                        doubtful.add(start);
                    }
                    Found found = new Found(cells, texts, known, isExact, doubtful, passedOver, start, at);
                    // A title of one word may resemble a column's name, so a better line may yet follow it.
                    if (isExact || known > 1) {
                        return found;
                    }
                    best = best == null ? found : best;
                }
                if (filled > 0 || promised == HeaderKind.NONE) {
                    title.add(start);
                }
                passedOver += filled > 0 || cells.count() > 1 ? 1 : 0;
                widestAbove = Math.max(widestAbove, filled);
            } catch (IncompleteRowException | ShardgateException noHeaderThisWay) {
                break;
            }
        }
        return best;
    }

    private boolean areExact(List<String> texts, LineSplitter cells) {
        return IntStream.range(0, texts.size())
                .mapToObj(cell ->
                        trimsNames && !cells.isQuoted(cell) ? texts.get(cell).strip() : texts.get(cell))
                .allMatch(name -> matcher.isExact(name, matcher.find(name)));
    }

    private boolean isConvincing(int known, LineSplitter cells, boolean belowTitle) {
        if (promised != HeaderKind.NONE) {
            return known > (belowTitle ? 1 : 0);
        } else if (known > 1) {
            return known == width || 2 * known > cells.countFilled();
        }
        return known == 1 && !belowTitle && (width == 1 || cells.count() == 1);
    }
}

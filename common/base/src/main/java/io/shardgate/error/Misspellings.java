package io.shardgate.error;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;

/** Finds the name that a user may have meant. */
public final class Misspellings {
    private static final int MAX_TYPOS = 2;

    private Misspellings() {}

    /** Returns a sentence to append to a message about an unknown name, or an empty string if no name is near. */
    public static String hint(String name, Collection<String> known) {
        String typed = name.toLowerCase(Locale.ROOT);
        // Any two short names are only a few edits apart.
        int allowed = Math.min(MAX_TYPOS, typed.length() / 3);
        ToIntFunction<String> typos = each -> editDistance(each.toLowerCase(Locale.ROOT), typed);
        return known.stream()
                .filter(each -> Math.abs(each.length() - typed.length()) <= allowed)
                .filter(each -> typos.applyAsInt(each) <= allowed)
                .min(Comparator.comparingInt(typos))
                .map(nearest -> ". The nearest is " + nearest)
                .orElse("");
    }

    private static int editDistance(String from, String to) {
        int[] row = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < to.length(); j++) {
                int replaced = diagonal + (from.charAt(i) == to.charAt(j) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replaced, 1 + Math.min(row[j], row[j + 1]));
            }
        }
        return row[to.length()];
    }
}

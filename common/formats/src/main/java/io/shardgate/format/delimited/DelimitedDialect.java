package io.shardgate.format.delimited;

import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import java.util.List;

/**
 * The options in which CSV and TabSeparated differ, resolved from a statement's settings.
 *
 * @param splitters one for each delimiter that header detection may try. The first is used if no header is found
 */
record DelimitedDialect(
        List<LineSplitter> splitters,
        long linesToSkip,
        boolean detectsHeader,
        boolean emptyIsOmitted,
        boolean trimsStrings,
        boolean allowsAnyCount,
        boolean spreadsTuples) {

    static DelimitedDialect csv(Settings settings) {
        String delimiters = settings.isExplicit(FormatSettings.CSV_DELIMITER)
                ? settings.get(FormatSettings.CSV_DELIMITER)
                : ",;\t|";
        return new DelimitedDialect(
                delimiters
                        .chars()
                        .<LineSplitter>mapToObj(delimiter -> new CsvLineSplitter((char) delimiter, settings))
                        .toList(),
                settings.get(FormatSettings.CSV_SKIP_FIRST_LINES),
                settings.get(FormatSettings.CSV_DETECT_HEADER),
                settings.get(FormatSettings.CSV_EMPTY_AS_DEFAULT),
                settings.get(FormatSettings.CSV_TRIM),
                settings.get(FormatSettings.CSV_VARIABLE_COLUMNS),
                settings.get(FormatSettings.CSV_READ_TUPLES_AS_FIELDS));
    }

    static DelimitedDialect tsv(Settings settings) {
        return new DelimitedDialect(
                List.of(new TsvLineSplitter(settings)),
                settings.get(FormatSettings.TSV_SKIP_FIRST_LINES),
                settings.get(FormatSettings.TSV_DETECT_HEADER),
                settings.get(FormatSettings.TSV_EMPTY_AS_DEFAULT),
                /* trimsStrings= */ false,
                settings.get(FormatSettings.TSV_VARIABLE_COLUMNS),
                /* spreadsTuples= */ false);
    }
}

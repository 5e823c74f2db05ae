package io.shardgate.schema.alter;

import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.Alteration;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.SqlPrinter;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Changes the properties of one column, as the forms of {@code MODIFY COLUMN} do. */
final class ColumnProperties {
    private static final String SETTINGS = "SETTINGS (";

    /** One assignment as {@link SqlPrinter} prints it. Its value may be a string. */
    private static final Pattern ASSIGNMENT = Pattern.compile("([^ ,]+) = ('(?:[^'\\\\]|\\\\.)*+'|[^,]*)");

    private ColumnProperties() {}

    /** What the statement leaves out stays as it is. */
    static ColumnDefinition merged(ColumnDefinition old, ColumnDefinition given) {
        ColumnDefinition typed = given.type().equals(ColumnDefinition.UNTYPED) ? old : given;
        ColumnDefinition filled = given.keyword().isEmpty() ? old : given;
        return new ColumnDefinition(
                old.name(),
                typed.type(),
                typed.simpleAggregate(),
                filled.kind(),
                filled.expression(),
                either(given.comment(), old.comment()),
                either(given.codec(), old.codec()),
                given.ttl() == null ? old.ttl() : given.ttl(),
                hints(either(statisticsOf(given), statisticsOf(old)), either(settingsOf(given), settingsOf(old))));
    }

    static ColumnDefinition without(ColumnDefinition column, Alteration.ColumnProperty property) {
        ColumnDefinition changed = switch (property) {
            case DEFAULT, MATERIALIZED, ALIAS ->
                column.keyword().equals(property.name())
                        ? column.withExpression(ColumnDefinition.Kind.DEFAULT, null)
                        : column;
            case COMMENT -> column.withComment("");
            case CODEC -> withStorage(column, "", column.storageHints());
            case TTL -> column.withTtl(null);
            case SETTINGS -> withStorage(column, column.codec(), statisticsOf(column));
        };
        if (changed.equals(column) && property != Alteration.ColumnProperty.SETTINGS) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Column " + column.name() + " has no " + property + " to remove");
        }
        return changed;
    }

    static ColumnDefinition withSettings(ColumnDefinition column, Map<String, String> changed, List<String> reset) {
        Map<String, String> assignments = new TreeMap<>();
        ASSIGNMENT.matcher(settingsOf(column)).results().forEach(each -> assignments.put(each.group(1), each.group()));
        changed.forEach((name, value) -> assignments.put(name, SqlPrinter.print(Map.of(name, value))));
        reset.forEach(assignments::remove);
        return withStorage(
                column, column.codec(), hints(statisticsOf(column), String.join(", ", assignments.values())));
    }

    private static String statisticsOf(ColumnDefinition column) {
        int settings = column.storageHints().indexOf(SETTINGS);
        return settings < 0
                ? column.storageHints()
                : column.storageHints().substring(0, settings).strip();
    }

    /** The text between the brackets of the column's SETTINGS. */
    private static String settingsOf(ColumnDefinition column) {
        String hints = column.storageHints();
        int start = hints.indexOf(SETTINGS);
        return start < 0 ? "" : hints.substring(start + SETTINGS.length(), hints.length() - 1);
    }

    private static String hints(String statistics, String settings) {
        return settings.isEmpty() ? statistics : (statistics + " " + SETTINGS + settings + ")").strip();
    }

    private static String either(String given, String old) {
        return given.isEmpty() ? old : given;
    }

    private static ColumnDefinition withStorage(ColumnDefinition column, String codec, String hints) {
        return new ColumnDefinition(
                column.name(),
                column.type(),
                column.simpleAggregate(),
                column.kind(),
                column.expression(),
                column.comment(),
                codec,
                column.ttl(),
                hints);
    }
}

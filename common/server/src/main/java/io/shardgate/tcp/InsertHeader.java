package io.shardgate.tcp;

import io.shardgate.insert.InsertColumns;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.SqlEscapes;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.type.Field;
import io.shardgate.type.JsonType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Tells a client which columns its insert is to send. */
final class InsertHeader {
    private InsertHeader() {}

    /** A client that is told JSON splits it into paths, which are not read here, unless it has the setting for text. */
    static List<Field> fields(InsertColumns columns, Settings settings) {
        boolean sendsJsonAsText = settings.get(FormatSettings.NATIVE_WRITE_JSON_AS_STRING);
        return columns.fields().stream()
                .map(field -> !sendsJsonAsText && field.type().baseType() instanceof JsonType
                        ? field.withType(
                                field.type().isNullable() ? new NullableType(SimpleType.STRING) : SimpleType.STRING)
                        : field)
                .toList();
    }

    /**
     * Describes the table's columns, if one of the insert's has a default. {@code clickhouse-client} parses text formats
     * itself, and a block cannot omit a value. Without this it would send a zero for a field that a row leaves out.
     */
    static Optional<String> defaults(List<Field> fields, List<DeclaredColumn> all, Settings settings) {
        Set<String> inserted = fields.stream().map(Field::name).collect(Collectors.toSet());
        if (!settings.get(FormatSettings.DEFAULTS_FOR_OMITTED_FIELDS)
                || all.stream()
                        .noneMatch(column -> !column.expression().isEmpty() && inserted.contains(column.name()))) {
            return Optional.empty();
        }
        StringBuilder text = new StringBuilder("columns format version: 1\n" + all.size() + " columns:\n");
        for (DeclaredColumn column : all) {
            text.append(SqlEscapes.quote(column.name(), '`')).append(' ').append(escaped(column.type()));
            if (!column.expression().isEmpty()) {
                text.append('\t').append(column.kind()).append('\t').append(escaped(column.expression()));
            }
            text.append('\n');
        }
        return Optional.of(text.toString());
    }

    static List<DeclaredColumn> declared(InsertColumns columns) {
        return columns.table().definitions().stream()
                .map(column -> new DeclaredColumn(
                        column.name(),
                        column.type().toString(),
                        column.kind(),
                        column.expression() == null ? "" : SqlPrinter.print(column.expression())))
                .toList();
    }

    private static String escaped(String text) {
        String quoted = SqlEscapes.quote(text, '\'');
        return quoted.substring(1, quoted.length() - 1);
    }
}

package io.shardgate.sql.ast;

import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import org.jspecify.annotations.Nullable;

/**
 * A column as CREATE TABLE or ADD COLUMN declares it.
 *
 * @param expression the column's DEFAULT expression or, if {@code materialized}, its MATERIALIZED expression
 * @param codec the text inside {@code CODEC(…)}, or empty
 */
public record ColumnDefinition(
        String name,
        DataType type,
        @Nullable Expression expression,
        boolean materialized,
        String comment,
        String codec) {

    public static ColumnDefinition of(Field field) {
        return new ColumnDefinition(field.name(), field.type(), null, false, "", "");
    }

    public Field field() {
        return new Field(name, type);
    }
}

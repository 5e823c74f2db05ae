package io.shardgate.sql.ast;

import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import org.jspecify.annotations.Nullable;

/**
 * A column as CREATE TABLE or ADD COLUMN declares it.
 *
 * @param type the type of its values. It is {@link #UNTYPED} until the schema has inferred a type that DDL left out.
 * @param simpleAggregate the function of {@code SimpleAggregateFunction(function, type)} with its parameters, or empty
 * @param expression what follows the keyword of its {@code kind}
 * @param codec the text inside {@code CODEC(…)}, or empty
 * @param ttl the time at which a row's value goes back to the default
 * @param storageHints the text of its STATISTICS and SETTINGS clauses, which have no effect, or empty
 */
public record ColumnDefinition(
        String name,
        DataType type,
        String simpleAggregate,
        Kind kind,
        @Nullable Expression expression,
        String comment,
        String codec,
        @Nullable Expression ttl,
        String storageHints) {
    public static final DataType UNTYPED = SimpleType.NOTHING;

    /** Where a column's values come from. */
    public enum Kind {
        /** From the insert, or else from the expression, if there is one. */
        DEFAULT,
        /** From the expression, when the row is inserted. */
        MATERIALIZED,
        /** From the expression, when the row is read. */
        ALIAS,
        /** As for DEFAULT, but only other columns' expressions see them. */
        EPHEMERAL
    }

    public static ColumnDefinition of(Field field) {
        return new ColumnDefinition(field.name(), field.type(), "", Kind.DEFAULT, null, "", "", null, "");
    }

    public Field field() {
        return new Field(name, type);
    }

    public boolean materialized() {
        return kind == Kind.MATERIALIZED;
    }

    public boolean isStored() {
        return kind == Kind.DEFAULT || kind == Kind.MATERIALIZED;
    }

    /** The type as DDL and DESCRIBE spell it. */
    public String declaredType() {
        return simpleAggregate.isEmpty()
                ? type.toString()
                : "SimpleAggregateFunction(" + simpleAggregate + ", " + type + ")";
    }

    /** The column's expression or, if it has none, one that gives the default value of its type. */
    public Expression expressionOrDefault() {
        return expression != null
                ? expression
                : Expression.Call.of("defaultValueOfTypeName", new Expression.StringLiteral(type.toString()));
    }

    /** The keyword before the expression, or an empty string for a plain column. */
    public String keyword() {
        return kind == Kind.DEFAULT && expression == null ? "" : kind.name();
    }

    public ColumnDefinition withField(Field field) {
        return new ColumnDefinition(
                field.name(), field.type(), simpleAggregate, kind, expression, comment, codec, ttl, storageHints);
    }

    public ColumnDefinition withExpression(Kind newKind, @Nullable Expression newExpression) {
        return new ColumnDefinition(
                name, type, simpleAggregate, newKind, newExpression, comment, codec, ttl, storageHints);
    }

    public ColumnDefinition withSimpleAggregate(String function) {
        return new ColumnDefinition(name, type, function, kind, expression, comment, codec, ttl, storageHints);
    }

    public ColumnDefinition withComment(String text) {
        return new ColumnDefinition(name, type, simpleAggregate, kind, expression, text, codec, ttl, storageHints);
    }

    public ColumnDefinition withTtl(@Nullable Expression time) {
        return new ColumnDefinition(name, type, simpleAggregate, kind, expression, comment, codec, time, storageHints);
    }
}

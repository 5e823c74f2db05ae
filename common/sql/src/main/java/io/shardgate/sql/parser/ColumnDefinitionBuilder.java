package io.shardgate.sql.parser;

import static java.util.stream.Collectors.joining;

import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.grammar.ClickHouseParser.CodecContext;
import io.shardgate.sql.grammar.ClickHouseParser.CodecsContext;
import io.shardgate.sql.grammar.ClickHouseParser.ColumnBodyContext;
import io.shardgate.sql.grammar.ClickHouseParser.ColumnClauseContext;
import io.shardgate.sql.grammar.ClickHouseParser.ColumnContext;
import io.shardgate.sql.grammar.ClickHouseParser.NullabilityContext;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.NullableType;
import io.shardgate.type.TupleType;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/** Turns the parse tree of one column into its definition. */
final class ColumnDefinitionBuilder {
    private final ExpressionBuilder expressions;
    private final TerminalReader terminals;

    ColumnDefinitionBuilder(ExpressionBuilder expressions) {
        this.expressions = expressions;
        terminals = expressions.terminals();
    }

    static boolean isPrimaryKey(ColumnBodyContext column) {
        return column.columnClause().stream().anyMatch(clause -> clause.PRIMARY() != null);
    }

    /** Returns one column, except that {@code n Nested(a X, b Y)} is the arrays {@code n.a} and {@code n.b}. */
    List<ColumnDefinition> flattened(ColumnContext context) {
        ColumnBodyContext body = context.columnBody();
        if (body.type() == null && body.expression() == null) {
            throw FailFastParser.syntaxError(context.getStart(), "the column has no type");
        }
        ColumnDefinition column = column(terminals.columnName(context.columnName()), body);
        if (body.type() == null
                || !body.type().getStart().getText().equalsIgnoreCase("Nested")
                || !(column.type() instanceof ArrayType array && array.element() instanceof TupleType row)) {
            return List.of(column);
        }
        if (!column.keyword().isEmpty()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The Nested column " + column.name() + " cannot be "
                    + column.keyword() + ". Declare its arrays one by one, as in `" + column.name() + "."
                    + row.names().get(0) + "` " + new ArrayType(row.elements().get(0)));
        }
        return IntStream.range(0, row.names().size())
                .mapToObj(i -> column.withField(new Field(
                        column.name() + "." + row.names().get(i),
                        new ArrayType(row.elements().get(i)))))
                .toList();
    }

    ColumnDefinition column(String name, ColumnBodyContext column) {
        DataType type = type(name, column);
        StringJoiner comment = new StringJoiner(" ");
        StringJoiner codec = new StringJoiner(", ");
        StringJoiner hints = new StringJoiner(" ");
        Expression ttl = null;
        for (ColumnClauseContext clause : column.columnClause()) {
            if (clause.comment() != null) {
                comment.add(TerminalReader.string(clause.comment().STRING()));
            } else if (clause.CODEC() != null) {
                codec.add(text(clause.codecs()));
            } else if (clause.STATISTICS() != null) {
                hints.add("STATISTICS(" + text(clause.codecs()) + ")");
            } else if (clause.TTL() != null) {
                if (ttl != null) {
                    throw FailFastParser.syntaxError(clause.getStart(), "the column already has a TTL");
                }
                ttl = expressions.checked(clause.expression());
            } else if (clause.SETTINGS() != null) {
                hints.add("SETTINGS (" + SqlPrinter.print(terminals.assignments(clause.assignments())) + ")");
            }
        }
        return new ColumnDefinition(
                name,
                type,
                column.type() == null ? "" : DataTypeBuilder.simpleAggregate(column.type()),
                column.kind == null
                        ? ColumnDefinition.Kind.DEFAULT
                        : ColumnDefinition.Kind.valueOf(column.kind.getText().toUpperCase(Locale.ROOT)),
                column.expression() == null ? null : expressions.checked(column.expression()),
                comment.toString(),
                codec.toString(),
                ttl,
                hints.toString());
    }

    private DataType type(String name, ColumnBodyContext column) {
        if (column.type() == null) {
            if (!column.nullability().isEmpty()) {
                throw FailFastParser.syntaxError(column.getStart(), "the column has no type");
            }
            return ColumnDefinition.UNTYPED;
        }
        DataType type = DataTypeBuilder.type(column.type());
        if (type.equals(ColumnDefinition.UNTYPED)) {
            throw ErrorCode.ILLEGAL_COLUMN.exception("Column " + name + " cannot have the type " + type);
        }
        for (NullabilityContext nullability : column.nullability()) {
            if (type.isNullable()) {
                throw FailFastParser.syntaxError(nullability.getStart(), "the type is already Nullable");
            }
            type = nullability.NOT() == null ? new NullableType(type) : type;
        }
        return type;
    }

    static String text(CodecsContext codecs) {
        return codecs.codec().stream().map(CodecContext::getText).collect(joining(", "));
    }
}

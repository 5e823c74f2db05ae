package io.shardgate.sql.parser;

import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.MutationCommand;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.grammar.ClickHouseParser.WholeStatementContext;
import io.shardgate.type.DataType;
import java.util.Map;

/**
 * Parses SQL text into syntax trees. It throws SYNTAX_ERROR for a mistake, and NOT_IMPLEMENTED for valid ClickHouse
 * syntax that Shardgate does not support.
 */
public final class SqlParser {
    private static final int HEAP_PER_BYTE = 400;

    private SqlParser() {}

    /**
     * Returns the most heap that parsing this many bytes can take. Each byte may be a token with a chain of rules above
     * it.
     */
    public static long heapFor(int sqlBytes) {
        return (long) HEAP_PER_BYTE * sqlBytes;
    }

    /** Parses one statement. The text of an insert must end with {@code VALUES} or with the format's name. */
    public static Statement statement(String text) {
        return statement(text, Map.of());
    }

    static Statement statement(String text, Map<String, String> parameters) {
        WholeStatementContext whole = FailFastParser.of(text).wholeStatement();
        return new StatementBuilder(new TerminalReader(parameters), whole).build();
    }

    public static Expression expression(String text) {
        return expression(text, Map.of());
    }

    /**
     * Parses an expression.
     *
     * @param parameters the values of {@code {name:Type}} placeholders, escaped as in TabSeparated
     */
    public static Expression expression(String text, Map<String, String> parameters) {
        return AstLimits.checked(new ExpressionBuilder(new TerminalReader(parameters))
                .item(FailFastParser.of(text).wholeExpression().item()));
    }

    /** Refuses an expression that code has put together, if it is deeper or larger than parsed SQL may be. */
    public static Expression withinLimits(Expression expression) {
        return AstLimits.checked(expression);
    }

    /** Parses one command of a mutation, as it stands in an ALTER TABLE. */
    public static MutationCommand mutation(String text) {
        return new MutationBuilder(new ExpressionBuilder(new TerminalReader(Map.of())))
                .command(FailFastParser.of(text).wholeMutation().mutation());
    }

    public static DataType type(String text) {
        return DataTypeBuilder.type(FailFastParser.of(text).wholeType().type());
    }

    public static Select select(String text) {
        return AstLimits.checked(new ExpressionBuilder(new TerminalReader(Map.of()))
                .selects()
                .query(FailFastParser.of(text).wholeQuery().query()));
    }
}

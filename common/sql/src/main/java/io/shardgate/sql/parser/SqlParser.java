package io.shardgate.sql.parser;

import io.shardgate.error.ShardgateException;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.grammar.ClickHouseParser.WholeStatementContext;
import io.shardgate.type.DataType;
import java.util.Map;
import java.util.function.Consumer;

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
        return statement(text, parameters, Refusals.THROWN);
    }

    static Statement statement(String text, Map<String, String> parameters, Refusals refusals) {
        WholeStatementContext whole = FailFastParser.of(text).wholeStatement();
        return new StatementBuilder(new TerminalReader(parameters), whole, refusals).build();
    }

    /**
     * Parses one statement, and leaves out the clauses and alterations that Shardgate lacks instead of throwing. A
     * column whose type is lacking becomes a String. Whatever cannot be left out is still thrown.
     *
     * @param refused gets the error for each such part, with the details {@code line} and {@code position}
     */
    public static Statement statementWithout(String text, Consumer<ShardgateException> refused) {
        return statement(text, Map.of(), new Refusals(refused));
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

    public static DataType type(String text) {
        return DataTypeBuilder.type(FailFastParser.of(text).wholeType().type());
    }

    public static Select select(String text) {
        return AstLimits.checked(new ExpressionBuilder(new TerminalReader(Map.of()))
                .selects()
                .query(FailFastParser.of(text).wholeQuery().query()));
    }
}

package io.shardgate.function.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.text.ValuePrinter;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;

/** Runs SQL expressions on columns that are written as array literals. */
public final class TestExpressions {
    static final Instant NOW = Instant.parse("2025-03-04T05:06:07.123456789Z");

    private TestExpressions() {}

    /** Returns the type, a tab and the value of an expression without inputs, or {@code !} and the error's code. */
    public static String outcome(String sql) {
        try {
            CompiledExpression compiled = CompiledExpression.compile(SqlParser.expression(sql), List.of());
            Column value = compiled.evaluate(new Block(List.of(), List.of(), 1), EvaluationContext.random(NOW, 1));
            return compiled.type() + "\t" + texts(value, compiled.type()).get(0);
        } catch (ShardgateException e) {
            return "!" + e.code().number();
        }
    }

    public static Column column(String type, String values) {
        DataType array = SqlParser.type("Array(" + type + ")");
        ListColumn parsed = (ListColumn) array.newColumn();
        byte[] text = values.getBytes(UTF_8);
        TextCodecs.parser(array, StatementSettings.DEFAULTS).parse(text, 0, text.length, parsed);
        return parsed.child(0);
    }

    /** A block of one column, {@code x}. */
    static Block block(String type, String values) {
        Column column = column(type, values);
        return new Block(List.of(new Field("x", SqlParser.type(type))), List.of(column), column.size());
    }

    static List<String> evaluate(String sql, Block block, EvaluationContext context) {
        CompiledExpression compiled = CompiledExpression.compile(SqlParser.expression(sql), block.fields());
        return texts(compiled.evaluate(block, context), compiled.type());
    }

    public static List<String> texts(Column column, DataType type) {
        ValuePrinter printer = TextCodecs.printer(type);
        BytesColumn texts = new BytesColumn(0);
        for (int row = 0; row < column.size(); row++) {
            printer.print(column, row, texts);
        }
        return IntStream.range(0, texts.size()).mapToObj(texts::getString).toList();
    }
}

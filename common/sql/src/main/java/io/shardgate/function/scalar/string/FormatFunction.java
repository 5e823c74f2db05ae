package io.shardgate.function.scalar.string;

import static io.shardgate.function.eval.FunctionRegistry.ANY;
import static io.shardgate.type.SimpleType.STRING;

import io.shardgate.column.BytesColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.text.Ascii;
import io.shardgate.text.TextBuffer;
import java.util.ArrayList;
import java.util.List;

/** {@code format('{} and {}', a, b)}, whose placeholders may instead all be numbered from 0. */
public final class FormatFunction {
    private static final int LONGEST_NUMBER = 9;

    private FormatFunction() {}

    public static void register(FunctionRegistry registry) {
        registry.strict("format", 2, ANY, FormatFunction::format);
    }

    private static ExpressionNode format(FunctionArguments arguments) {
        byte[] pattern = arguments.constantBytes(0);
        List<ExpressionNode> parts = new ArrayList<>();
        TextBuffer literal = new TextBuffer();
        int placeholders = 0;
        int numbered = 0;
        for (int at = 0; at < pattern.length; ) {
            boolean isBrace = pattern[at] == '{' || pattern[at] == '}';
            if (!isBrace || (at + 1 < pattern.length && pattern[at + 1] == pattern[at])) {
                literal.append(pattern[at]);
                at += isBrace ? 2 : 1;
                continue;
            }
            int end = Ascii.skipDigits(pattern, at + 1, Math.min(pattern.length, at + 1 + LONGEST_NUMBER));
            if (pattern[at] != '{' || end == pattern.length || pattern[end] != '}') {
                throw arguments.badArguments("takes {} or {0} as a placeholder, and {{ or }} for a brace");
            }
            long index = end > at + 1 ? Ascii.parseDigits(pattern, at + 1, end) : placeholders;
            numbered += end > at + 1 ? 1 : 0;
            placeholders++;
            if (index + 1 >= arguments.size() || (numbered != 0 && numbered != placeholders)) {
                throw arguments.badArguments(
                        "needs an argument for each placeholder, and a number in all or none of them");
            }
            parts.add(take(literal));
            parts.add(arguments.get((int) index + 1));
            at = end + 1;
        }
        parts.add(take(literal));
        return StringFunctions.concat(parts);
    }

    private static ExpressionNode take(TextBuffer literal) {
        BytesColumn value = new BytesColumn(0);
        value.append(literal.bytes(), 0, literal.end());
        literal.clear();
        return ExpressionNode.constant(STRING, value);
    }
}

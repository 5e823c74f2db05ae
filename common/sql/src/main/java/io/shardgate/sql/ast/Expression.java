package io.shardgate.sql.ast;

import io.shardgate.type.DataType;
import java.util.List;
import java.util.Optional;

/**
 * The syntax tree of an expression. An operator is a call of ClickHouse's function for it: {@code a + 1} is
 * {@code plus(a, 1)}.
 */
public sealed interface Expression {
    /** A number as written, with its sign; also {@code inf} and {@code nan}. */
    record NumberLiteral(String text) implements Expression {}

    record StringLiteral(String value) implements Expression {}

    record BoolLiteral(boolean value) implements Expression {}

    record NullLiteral() implements Expression {}

    /**
     * A name, split at its unquoted dots. In a path into JSON, the parts of {@code j.a.:Int64} and {@code j.^a} keep
     * their {@code :} and {@code ^}.
     */
    record Identifier(List<String> parts) implements Expression {
        public static Identifier of(String name) {
            return new Identifier(List.of(name));
        }

        public String name() {
            return String.join(".", parts);
        }
    }

    /**
     * A function call. {@code f(DISTINCT x)} is a call of {@code fDistinct}, and {@code count(*)} is a call without
     * arguments. The parameters of an aggregate are part of its name: {@code quantile(0.9)(x)} is a call of
     * {@code quantile(0.9)}.
     */
    record Call(String function, List<Expression> arguments) implements Expression {
        public static Call of(String function, Expression... arguments) {
            return new Call(function, List.of(arguments));
        }
    }

    /** {@code (a, b) -> body}. It can only be the first argument of a call. */
    record Lambda(List<String> parameters, Expression body) implements Expression {}

    /**
     * A use of a lambda's parameter in its body. The parser tells these from other names, so code that looks for columns
     * or aliases need not know what is in scope.
     */
    record LambdaParameter(String name) implements Expression {}

    record Cast(Expression value, DataType type) implements Expression {}

    record Aliased(Expression value, String alias) implements Expression {}

    /** {@code t.*}, or a plain {@code *} if the qualifier is empty, with the columns after its EXCEPT and its REPLACE. */
    record Asterisk(String qualifier, List<String> except, List<Aliased> replace) implements Expression {
        public Asterisk(String qualifier) {
            this(qualifier, List.of(), List.of());
        }

        public Optional<Aliased> replacementOf(String column) {
            return replace.stream().filter(item -> item.alias().equals(column)).findFirst();
        }
    }

    record Subquery(Select select) implements Expression {}
}

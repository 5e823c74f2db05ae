package io.shardgate.sql.ast;

import static java.util.stream.Collectors.joining;

import io.shardgate.sql.ast.Expression.Asterisk;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Select.From;
import io.shardgate.sql.ast.Select.FromArrayJoin;
import io.shardgate.sql.ast.Select.FromFunction;
import io.shardgate.sql.ast.Select.FromJoin;
import io.shardgate.sql.ast.Select.FromSubquery;
import io.shardgate.sql.ast.Select.FromTable;
import io.shardgate.sql.ast.Select.FromUnion;
import io.shardgate.sql.ast.Select.LimitBy;
import io.shardgate.sql.ast.Select.Order;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Prints syntax trees as SQL. The parser reads the printed text back to an equal tree. */
public final class SqlPrinter {
    private static final Pattern BARE_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

    /**
     * A name must be quoted if it is one of these words, which can begin an expression, a table or a column definition.
     */
    private static final Set<String> RESERVED = Set.of(
            "all",
            "case",
            "cast",
            "distinct",
            "false",
            "from",
            "if",
            "index",
            "inf",
            "infinity",
            "interval",
            "nan",
            "not",
            "null",
            "primary",
            "select",
            "table",
            "true",
            "when",
            "with");

    private SqlPrinter() {}

    public static String quoteIdentifier(String name) {
        return BARE_NAME.matcher(name).matches() && !RESERVED.contains(name.toLowerCase(Locale.ROOT))
                ? name
                : SqlEscapes.quote(name, '`');
    }

    public static String quoteString(String value) {
        return SqlEscapes.quote(value, '\'');
    }

    public static String print(TableName name) {
        return (name.database().isEmpty() ? "" : quoteIdentifier(name.database()) + ".")
                + quoteIdentifier(name.table());
    }

    public static String print(Expression expression) {
        return ExpressionPrinter.item(expression);
    }

    public static String print(ColumnDefinition column) {
        StringBuilder text = new StringBuilder(quoteIdentifier(column.name()));
        if (!column.type().equals(ColumnDefinition.UNTYPED)) {
            text.append(' ').append(column.declaredType());
        }
        if (!column.keyword().isEmpty()) {
            text.append(' ').append(column.keyword());
        }
        if (column.expression() != null) {
            text.append(' ').append(unaliased(column.expression()));
        }
        if (!column.comment().isEmpty()) {
            text.append(" COMMENT ").append(quoteString(column.comment()));
        }
        if (!column.codec().isEmpty()) {
            text.append(" CODEC(").append(column.codec()).append(')');
        }
        if (column.ttl() != null) {
            text.append(" TTL ").append(unaliased(column.ttl()));
        }
        return column.storageHints().isEmpty() ? text.toString() : text + " " + column.storageHints();
    }

    public static String print(TableElement element) {
        String head = element.kind() + " " + quoteIdentifier(element.name()) + " ";
        if (element instanceof TableElement.Index index) {
            return head + unaliased(index.expression()) + " TYPE " + index.type();
        }
        if (element instanceof TableElement.Constraint constraint) {
            return head + (constraint.isChecked() ? "CHECK " : "ASSUME ") + unaliased(constraint.condition());
        }
        return head + ((TableElement.Projection) element).text();
    }

    /** Prints the assignments of a SETTINGS clause. */
    public static String print(Map<String, String> settings) {
        return list(settings.entrySet(), SqlPrinter::setting);
    }

    public static String print(StorageDefinition storage) {
        StringBuilder text = new StringBuilder("ENGINE = ").append(storage.engine());
        if (!storage.arguments().isEmpty()) {
            text.append('(')
                    .append(list(storage.arguments(), SqlPrinter::unaliased))
                    .append(')');
        }
        if (!storage.partitionBy().isEmpty()) {
            text.append(" PARTITION BY ").append(key(storage.partitionBy()));
        }
        if (storage.primaryKey() != null) {
            text.append(" PRIMARY KEY ").append(key(storage.primaryKey()));
        }
        if (storage.orderBy() != null) {
            text.append(" ORDER BY ").append(sortKey(storage.orderBy(), storage.descending()));
        }
        if (storage.sampleBy() != null) {
            text.append(" SAMPLE BY ").append(unaliased(storage.sampleBy()));
        }
        return text.append(clause(" TTL ", storage.ttl(), SqlPrinter::print))
                .append(clause(" SETTINGS ", storage.settings().entrySet(), SqlPrinter::setting))
                .toString();
    }

    public static String print(TtlRule rule) {
        if (rule instanceof TtlRule.StorageHint hint) {
            return unaliased(rule.time()) + " " + hint.action();
        }
        Expression where = ((TtlRule.Delete) rule).where();
        return unaliased(rule.time()) + (where == null ? "" : " WHERE " + unaliased(where));
    }

    public static String print(MutationCommand command) {
        return MutationPrinter.print(command);
    }

    public static String print(Select select) {
        StringBuilder text = new StringBuilder(clause("WITH ", select.with(), SqlPrinter::print));
        text.append(text.isEmpty() ? "" : " ")
                .append(clause(select.distinct() ? "SELECT DISTINCT " : "SELECT ", select.items(), SqlPrinter::print))
                .append(select.from() == null ? "" : " FROM " + from(select.from()))
                .append(select.where() == null ? "" : " WHERE " + print(select.where()))
                .append(clause(" GROUP BY ", select.groupBy(), SqlPrinter::keyOrAll))
                .append(select.having() == null ? "" : " HAVING " + print(select.having()))
                .append(clause(" ORDER BY ", select.orderBy(), SqlPrinter::order));
        LimitBy limitBy = select.limitBy();
        if (limitBy != null) {
            text.append(clause(" LIMIT " + limitBy.count() + " BY ", limitBy.keys(), SqlPrinter::print));
        }
        select.limit().ifPresent(limit -> text.append(" LIMIT ").append(limit));
        return text.append(select.offset() == 0 ? "" : " OFFSET " + select.offset())
                .toString();
    }

    /** Prints an expression for a place where the grammar allows no AS, so an alias goes inside parentheses. */
    public static String unaliased(Expression expression) {
        return ExpressionPrinter.operand(expression, 0);
    }

    static <T> String list(Collection<T> items, Function<T, String> printer) {
        StringJoiner text = new StringJoiner(", ");
        for (T item : items) {
            text.add(printer.apply(item));
        }
        return text.toString();
    }

    private static String tableFunction(Expression.Call call) {
        List<Expression> arguments = call.arguments();
        return call.function().equals(FromFunction.VIEW_IF_PERMITTED)
                        && arguments.size() == 2
                        && arguments.get(0) instanceof Expression.Subquery query
                ? call.function() + "(" + print(query.select()) + " ELSE null(" + print(arguments.get(1)) + "))"
                : ExpressionPrinter.function(call);
    }

    private static String from(From from) {
        if (from instanceof FromTable table) {
            return print(table.name()) + alias(table.alias()) + (table.isFinal() ? " FINAL" : "");
        }
        if (from instanceof FromFunction function) {
            return tableFunction(function.call()) + alias(function.alias());
        }
        if (from instanceof FromSubquery subquery) {
            return "(" + print(subquery.select()) + ")" + alias(subquery.alias());
        }
        if (from instanceof FromUnion union) {
            return union.selects().stream().map(SqlPrinter::print).collect(joining(" UNION ALL ", "(", ")"))
                    + alias(union.alias());
        }
        if (from instanceof FromArrayJoin join) {
            return from(join.left())
                    + (join.keepsEmpty() ? " LEFT" : "")
                    + clause(" ARRAY JOIN ", join.arrays(), SqlPrinter::print);
        }
        FromJoin join = (FromJoin) from;
        return from(join.left()) + " " + join.kind() + " JOIN " + from(join.right())
                + (join.on() == null ? "" : " ON " + print(join.on()))
                + (join.using().isEmpty() ? "" : " USING (" + list(join.using(), SqlPrinter::quoteIdentifier) + ")");
    }

    private static String alias(String alias) {
        return alias.isEmpty() ? "" : " AS " + quoteIdentifier(alias);
    }

    private static String keyOrAll(Expression key) {
        return key instanceof Asterisk ? "ALL" : print(key);
    }

    private static String order(Order order) {
        return keyOrAll(order.key()) + (order.descending() ? " DESC" : "") + (order.nullsFirst() ? " NULLS FIRST" : "");
    }

    private static String key(List<Expression> key) {
        boolean bare = key.size() == 1
                && !(key.get(0) instanceof Call call && call.function().equals("tuple"));
        return unaliased(bare ? key.get(0) : new Call("tuple", key));
    }

    private static String sortKey(List<Expression> key, Set<Integer> descending) {
        if (descending.isEmpty()) {
            return key(key);
        }
        return IntStream.range(0, key.size())
                .mapToObj(i -> unaliased(key.get(i)) + (descending.contains(i) ? " DESC" : ""))
                .collect(joining(", ", "(", ")"));
    }

    private static String setting(Map.Entry<String, String> setting) {
        String value = setting.getValue();
        return quoteIdentifier(setting.getKey()) + " = " + (value.matches("\\d+") ? value : quoteString(value));
    }

    private static <T> String clause(String keyword, Collection<T> items, Function<T, String> printer) {
        return items.isEmpty() ? "" : keyword + list(items, printer);
    }
}

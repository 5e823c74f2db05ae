package io.shardgate.sql.parser;

import static java.util.stream.Collectors.joining;

import io.shardgate.error.ErrorCode;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.NullLiteral;
import io.shardgate.sql.ast.Expression.NumberLiteral;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.SqlEscapes;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.grammar.ClickHouseLexer;
import io.shardgate.sql.grammar.ClickHouseParser.AnyNameContext;
import io.shardgate.sql.grammar.ClickHouseParser.AssignmentContext;
import io.shardgate.sql.grammar.ClickHouseParser.AssignmentsContext;
import io.shardgate.sql.grammar.ClickHouseParser.ClusterContext;
import io.shardgate.sql.grammar.ClickHouseParser.ColumnNameContext;
import io.shardgate.sql.grammar.ClickHouseParser.NameContext;
import io.shardgate.sql.grammar.ClickHouseParser.NumberContext;
import io.shardgate.sql.grammar.ClickHouseParser.ParameterContext;
import io.shardgate.sql.grammar.ClickHouseParser.SettingsContext;
import io.shardgate.sql.grammar.ClickHouseParser.StatementContext;
import io.shardgate.sql.grammar.ClickHouseParser.TableContext;
import io.shardgate.sql.grammar.ClickHouseParser.ValueContext;
import io.shardgate.sql.grammar.ClickHouseParser.WordContext;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.MapType;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNode;

/**
 * Reads the leaves of a parse tree: names, numbers, strings, settings, and the query parameters that stand for them.
 */
final class TerminalReader {
    private final Map<String, String> parameters;

    TerminalReader(Map<String, String> parameters) {
        this.parameters = parameters;
    }

    /** Reads a name that any of the grammar's name rules has matched. A name may be quoted or be a query parameter. */
    String name(ParserRuleContext name) {
        Token first = name.getStart();
        if (first.getType() == ClickHouseLexer.QUOTED_NAME) {
            return SqlEscapes.unquote(first.getText());
        }
        if (!first.getText().equals("{")) {
            return first.getText();
        }
        NameContext placeholder = name instanceof AnyNameContext any ? any.name() : (NameContext) name;
        String value = SqlEscapes.unescape(parameter(placeholder.word()));
        if (value.isEmpty()) {
            throw FailFastParser.syntaxError(first, "the parameter is empty, and a name cannot be");
        }
        return value;
    }

    /** Joins the parts with dots, since a column's name may contain dots. */
    String columnName(ColumnNameContext name) {
        return name.anyName().stream().map(this::name).collect(joining("."));
    }

    List<String> columnNames(List<ColumnNameContext> names) {
        return names.stream().map(this::columnName).toList();
    }

    TableName table(TableContext table) {
        return table.database == null
                ? new TableName("", name(table.name()))
                : new TableName(name(table.database), name(table.anyName()));
    }

    /** Returns the name after the statement's ON CLUSTER, or an empty string. */
    String cluster(StatementContext statement) {
        ClusterContext cluster = statement.getRuleContext(ClusterContext.class, 0);
        if (cluster == null) {
            return "";
        }
        return cluster.name() != null ? name(cluster.name()) : string(cluster.STRING());
    }

    Map<String, String> settings(List<SettingsContext> clauses) {
        Map<String, String> settings = new LinkedHashMap<>();
        clauses.forEach(clause -> settings.putAll(assignments(clause.assignments())));
        return Collections.unmodifiableMap(settings);
    }

    Map<String, String> assignments(AssignmentsContext assignments) {
        Map<String, String> settings = new LinkedHashMap<>();
        for (AssignmentContext assignment : assignments.assignment()) {
            settings.put(name(assignment.name()), assigned(assignment));
        }
        return Collections.unmodifiableMap(settings);
    }

    private String assigned(AssignmentContext assignment) {
        if (assignment.value() != null) {
            return text(assignment.value());
        }
        if (assignment.stringMap() != null) {
            return assignment.stringMap().getText();
        }
        if (assignment.getChildCount() == 1) {
            // A name without a value turns its setting on.
            return "1";
        }
        return assignment.getStop().getType() == ClickHouseLexer.DEFAULT
                ? Settings.DEFAULT
                : assignment.getStop().getText();
    }

    String text(ValueContext value) {
        if (value.parameter() != null) {
            return SqlEscapes.unescape(parameter(value.parameter().word()));
        }
        return value.number() != null ? number(value.number()) : string(value.STRING());
    }

    Expression value(ValueContext value) {
        if (value.parameter() != null) {
            return value(value.parameter());
        }
        return value.number() != null ? new NumberLiteral(text(value)) : new StringLiteral(text(value));
    }

    Expression value(ParameterContext placeholder) {
        DataType type = DataTypeBuilder.type(placeholder.type());
        String text = parameter(placeholder.word());
        if (text.equals("\\N") && type.isNullable()) {
            return new Cast(new NullLiteral(), type);
        }
        // TabSeparated does not escape an array or a map, since the strings inside have their own quotes and escapes.
        boolean composite = type instanceof ArrayType || type instanceof MapType;
        return new Cast(new StringLiteral(composite ? text : SqlEscapes.unescape(text)), type);
    }

    static String string(TerminalNode token) {
        return SqlEscapes.unquote(token.getText());
    }

    static String number(NumberContext number) {
        return (number.getStart().getText().equals("-") ? "-" : "") + number(number.NUMBER());
    }

    /** Returns the number in decimal notation, without the underscores that may group its digits. */
    static String number(TerminalNode token) {
        String text = token.getText();
        int radix = text.regionMatches(true, 0, "0x", 0, 2) ? 16 : text.regionMatches(true, 0, "0b", 0, 2) ? 2 : 10;
        try {
            return radix == 10
                    ? text.replace("_", "")
                    : Long.toUnsignedString(Long.parseUnsignedLong(text.substring(2), radix));
        } catch (NumberFormatException e) {
            throw FailFastParser.syntaxError(token.getSymbol(), "the number has more than 64 bits");
        }
    }

    private String parameter(WordContext word) {
        String name = word.getText();
        String value = parameters.get(name);
        if (value == null) {
            throw ErrorCode.UNKNOWN_QUERY_PARAMETER.exception(
                    "The query parameter " + name + " is not set. Send its value as param_" + name);
        }
        return value;
    }
}

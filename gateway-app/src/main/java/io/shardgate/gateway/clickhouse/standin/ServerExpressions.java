package io.shardgate.gateway.clickhouse.standin;

import static java.util.Objects.requireNonNull;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.cast.InsertCast;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.function.expression.DefaultTimeZone;
import io.shardgate.gateway.clickhouse.catalog.ServerColumn;
import io.shardgate.gateway.clickhouse.catalog.SqlText;
import io.shardgate.sql.ast.ColumnDefinition.Kind;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses a server's expressions over the columns of one table, as far as the gateway can compute them. */
final class ServerExpressions {
    private final Map<String, ServerColumn> columns = new HashMap<>();
    private final List<Field> fields = new ArrayList<>();
    private final ZoneId zone;

    ServerExpressions(List<ServerColumn> declared, ZoneId zone) {
        this.zone = zone;
        for (ServerColumn column : declared) {
            columns.put(column.name(), column);
            column.dataType(zone).ifPresent(type -> fields.add(new Field(column.name(), type)));
        }
    }

    /** An expression that the gateway can compute. */
    record Parsed(Expression syntax, CompiledExpression compiled) {}

    /** Throws with the reason if the gateway cannot compute it. */
    Parsed parse(String text) {
        for (String name : SqlText.of(text).names()) {
            ServerColumn input = columns.get(name);
            if (input != null && input.dataType(zone).isEmpty()) {
                throw ErrorCode.NOT_IMPLEMENTED.exception("It reads " + name + ", which has the type " + input.type());
            }
        }
        Expression syntax = DefaultTimeZone.apply(zone, SqlParser.expression(text), fields);
        CompiledExpression compiled = CompiledExpression.compile(syntax, fields);
        for (String name : compiled.inputs()) {
            ServerColumn input = requireNonNull(columns.get(name));
            if (input.kind() == Kind.ALIAS) {
                defaultOf(input);
            }
        }
        return new Parsed(syntax, compiled);
    }

    /** The column's expression, or null if it has none. Throws with the reason if the gateway cannot compute it. */
    @Nullable
    Expression defaultOf(ServerColumn column) {
        DataType type = column.dataType(zone)
                .orElseThrow(() -> ErrorCode.NOT_IMPLEMENTED.exception("It has the type " + column.type()));
        if (!column.hasExpression() || column.expression().startsWith("defaultValueOfTypeName(")) {
            return null;
        }
        Parsed parsed = parse(column.expression());
        InsertCast.checkPossible(parsed.compiled().type(), type);
        return parsed.syntax();
    }

    /** A constraint that the gateway can check. Throws with the reason if it cannot. */
    TableElement.Constraint check(String name, String condition) {
        return new TableElement.Constraint(name, parse(condition).syntax(), true);
    }
}

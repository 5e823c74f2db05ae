package io.shardgate.schema.column;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.schema.column.TableColumns.ColumnDefault;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.ColumnDefinition.Kind;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Compiles the expressions of one table's columns, and refuses those that are invalid. */
final class ColumnCompiler {
    private final List<ColumnDefinition> definitions;
    private final Map<String, Integer> inputPositions;
    private final int storedCount;
    private final ColumnExpressions expressions;
    private final Map<String, Expression> aliases = new LinkedHashMap<>();
    private final Map<String, ColumnDefault> defaults = new LinkedHashMap<>();

    /** @param storedCount how many of the input fields are stored. The others are EPHEMERAL. */
    ColumnCompiler(
            List<ColumnDefinition> definitions,
            List<Field> inputFields,
            Map<String, Integer> inputPositions,
            int storedCount) {
        this.definitions = definitions;
        this.inputPositions = inputPositions;
        this.storedCount = storedCount;
        expressions = new ColumnExpressions(definitions, column -> column.kind() == Kind.ALIAS);
        // A column of the table hides a virtual one of the same name.
        List<Field> inputs = Stream.concat(
                        inputFields.stream(), Stream.of(VirtualColumn.values()).map(VirtualColumn::field))
                .toList();
        for (ColumnDefinition column : definitions) {
            if (column.kind() == Kind.ALIAS) {
                Expression value = expressions.inline(Identifier.of(column.name()));
                CompiledExpression.compile(value, inputFields);
                aliases.put(column.name(), value);
            } else if (column.expression() != null) {
                defaults.put(column.name(), compileDefault(column, inputs));
            }
        }
    }

    Map<String, Expression> aliases() {
        return aliases;
    }

    /** Puts each default after those whose columns it reads. */
    List<ColumnDefault> defaultsInOrder() {
        Map<String, ColumnDefault> waiting = new LinkedHashMap<>(defaults);
        List<ColumnDefault> ordered = new ArrayList<>();
        while (!waiting.isEmpty()) {
            ColumnDefault ready = waiting.values().stream()
                    .filter(each -> each.expression().inputs().stream().noneMatch(waiting::containsKey))
                    .findFirst()
                    .orElseThrow(() -> ErrorCode.CYCLIC_ALIASES.exception(
                            "The defaults of " + waiting.keySet() + " depend on each other"));
            ordered.add(ready);
            waiting.remove(ready.name());
        }
        return ordered;
    }

    List<ColumnDefinition> storedInTermsOfEachOther() {
        ColumnExpressions unstored = new ColumnExpressions(definitions, column -> !column.isStored());
        return definitions.stream()
                .filter(ColumnDefinition::isStored)
                .map(column -> column.expression() == null
                        ? column
                        : column.withExpression(column.kind(), unstored.inline(column.expression())))
                .toList();
    }

    private ColumnDefault compileDefault(ColumnDefinition column, List<Field> inputs) {
        CompiledExpression compiled = CompiledExpression.compile(
                        expressions.inline(column.expressionOrDefault()), inputs)
                .castForInsert(column.type());
        return new ColumnDefault(
                positionOf(column.name()),
                column.name(),
                compiled,
                column.materialized(),
                compiled.inputs().stream().anyMatch(input -> positionOf(input) < 0),
                compiled.inputs().stream().anyMatch(input -> positionOf(input) >= storedCount));
    }

    private int positionOf(String column) {
        return inputPositions.getOrDefault(column, -1);
    }
}

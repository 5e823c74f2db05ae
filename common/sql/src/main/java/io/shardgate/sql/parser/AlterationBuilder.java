package io.shardgate.sql.parser;

import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.Alteration;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.grammar.ClickHouseBaseVisitor;
import io.shardgate.sql.grammar.ClickHouseParser.AddColumnContext;
import io.shardgate.sql.grammar.ClickHouseParser.AddElementContext;
import io.shardgate.sql.grammar.ClickHouseParser.CommentColumnContext;
import io.shardgate.sql.grammar.ClickHouseParser.DropElementContext;
import io.shardgate.sql.grammar.ClickHouseParser.DropPartitionContext;
import io.shardgate.sql.grammar.ClickHouseParser.ModifyCommentContext;
import io.shardgate.sql.grammar.ClickHouseParser.ModifySampleByContext;
import io.shardgate.sql.grammar.ClickHouseParser.ModifySettingsContext;
import io.shardgate.sql.grammar.ClickHouseParser.RebuildElementContext;
import io.shardgate.sql.grammar.ClickHouseParser.ResetSettingsContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.antlr.v4.runtime.Token;

/** Turns the parse tree of one action of an ALTER TABLE into {@link Alteration}s. */
final class AlterationBuilder extends ClickHouseBaseVisitor<List<Alteration>> {
    private final ExpressionBuilder expressions;
    private final TerminalReader terminals;
    private final TableDefinitionBuilder tables;

    AlterationBuilder(ExpressionBuilder expressions, TableDefinitionBuilder tables) {
        this.expressions = expressions;
        this.tables = tables;
        terminals = expressions.terminals();
    }

    /** The arrays of a Nested column are added one after the other. */
    @Override
    public List<Alteration> visitAddColumn(AddColumnContext add) {
        if (ColumnDefinitionBuilder.isPrimaryKey(add.column())) {
            throw UnsupportedSyntax.error("Adding a column to the PRIMARY KEY", UnsupportedSyntax.RECREATE);
        }
        List<Alteration> additions = new ArrayList<>();
        String after = add.columnName() == null ? "" : terminals.columnName(add.columnName());
        for (ColumnDefinition column : new ColumnDefinitionBuilder(expressions).flattened(add.column())) {
            boolean first = add.FIRST() != null && additions.isEmpty();
            additions.add(new Alteration.AddColumn(column, add.ifNotExists() != null, first, after));
            after = column.name();
        }
        return additions;
    }

    @Override
    public List<Alteration> visitCommentColumn(CommentColumnContext comment) {
        return List.of(new Alteration.CommentColumn(
                terminals.columnName(comment.columnName()),
                comment.ifExists() != null,
                TerminalReader.string(comment.STRING())));
    }

    @Override
    public List<Alteration> visitAddElement(AddElementContext add) {
        TableElement element;
        if (add.index() != null) {
            element = tables.index(add.index().name(), add.index().indexBody());
        } else {
            element = add.projection() != null
                    ? tables.projection(add.projection())
                    : tables.constraint(add.constraint());
        }
        return List.of(new Alteration.AddElement(
                element,
                add.ifNotExists() != null,
                add.FIRST() != null,
                add.name() == null ? "" : terminals.name(add.name())));
    }

    @Override
    public List<Alteration> visitDropElement(DropElementContext drop) {
        return List.of(
                new Alteration.DropElement(kind(drop.kind), terminals.name(drop.name()), drop.ifExists() != null));
    }

    @Override
    public List<Alteration> visitRebuildElement(RebuildElementContext rebuild) {
        return List.of(new Alteration.RebuildElement(
                kind(rebuild.kind), terminals.name(rebuild.name()), rebuild.ifExists() != null));
    }

    @Override
    public List<Alteration> visitModifySampleBy(ModifySampleByContext modify) {
        return List.of(new Alteration.ModifySampleBy(
                modify.expression() == null ? null : expressions.checked(modify.expression())));
    }

    @Override
    public List<Alteration> visitModifySettings(ModifySettingsContext modify) {
        Map<String, String> changed = new LinkedHashMap<>(terminals.assignments(modify.assignments()));
        List<String> reset = changed.keySet().stream()
                .filter(name -> Settings.DEFAULT.equals(changed.get(name)))
                .toList();
        reset.forEach(changed::remove);
        Alteration modification = new Alteration.ModifySettings(changed);
        return reset.isEmpty() ? List.of(modification) : List.of(modification, new Alteration.ResetSettings(reset));
    }

    @Override
    public List<Alteration> visitResetSettings(ResetSettingsContext reset) {
        return List.of(new Alteration.ResetSettings(
                reset.name().stream().map(terminals::name).toList()));
    }

    @Override
    public List<Alteration> visitModifyComment(ModifyCommentContext modify) {
        return List.of(new Alteration.ModifyComment(
                TerminalReader.string(modify.comment().STRING())));
    }

    /** Dropping a partition is a command to the shards, so it cannot be atomic with a change of the schema. */
    @Override
    public List<Alteration> visitDropPartition(DropPartitionContext drop) {
        throw UnsupportedSyntax.error(
                "DROP PARTITION together with other alterations", "Send it as a statement of its own");
    }

    private static TableElement.Kind kind(Token keyword) {
        return TableElement.Kind.valueOf(keyword.getText().toUpperCase(Locale.ROOT));
    }
}

package io.shardgate.sql.parser;

import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.Alteration;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.grammar.ClickHouseBaseVisitor;
import io.shardgate.sql.grammar.ClickHouseParser.AddColumnContext;
import io.shardgate.sql.grammar.ClickHouseParser.AddElementContext;
import io.shardgate.sql.grammar.ClickHouseParser.ColumnBodyContext;
import io.shardgate.sql.grammar.ClickHouseParser.CommentColumnContext;
import io.shardgate.sql.grammar.ClickHouseParser.DropColumnContext;
import io.shardgate.sql.grammar.ClickHouseParser.DropElementContext;
import io.shardgate.sql.grammar.ClickHouseParser.ModifyColumnContext;
import io.shardgate.sql.grammar.ClickHouseParser.ModifyColumnSettingsContext;
import io.shardgate.sql.grammar.ClickHouseParser.ModifyCommentContext;
import io.shardgate.sql.grammar.ClickHouseParser.ModifyOrderByContext;
import io.shardgate.sql.grammar.ClickHouseParser.ModifySampleByContext;
import io.shardgate.sql.grammar.ClickHouseParser.ModifySettingsContext;
import io.shardgate.sql.grammar.ClickHouseParser.ModifyTtlContext;
import io.shardgate.sql.grammar.ClickHouseParser.MutateContext;
import io.shardgate.sql.grammar.ClickHouseParser.RebuildElementContext;
import io.shardgate.sql.grammar.ClickHouseParser.RemoveColumnPropertyContext;
import io.shardgate.sql.grammar.ClickHouseParser.RenameColumnContext;
import io.shardgate.sql.grammar.ClickHouseParser.ResetSettingsContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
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
        if (ColumnDefinitionBuilder.isPrimaryKey(add.column().columnBody())) {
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
    public List<Alteration> visitDropColumn(DropColumnContext drop) {
        return List.of(new Alteration.DropColumn(terminals.columnName(drop.columnName()), drop.ifExists() != null));
    }

    @Override
    public List<Alteration> visitRenameColumn(RenameColumnContext rename) {
        List<String> names = terminals.columnNames(rename.columnName());
        return List.of(new Alteration.RenameColumn(names.get(0), rename.ifExists() != null, names.get(1)));
    }

    @Override
    public List<Alteration> visitModifyColumn(ModifyColumnContext modify) {
        ColumnBodyContext body = modify.columnBody();
        List<String> names = terminals.columnNames(modify.columnName());
        if (modify.getStop() == modify.columnName(0).getStop() || (modify.TYPE() != null && body.type() == null)) {
            throw FailFastParser.syntaxError(modify.getStop(), "a type or a property of the column was expected");
        }
        if (ColumnDefinitionBuilder.isPrimaryKey(body)) {
            throw UnsupportedSyntax.error("Adding a column to the PRIMARY KEY", UnsupportedSyntax.RECREATE);
        }
        ColumnDefinition column = new ColumnDefinitionBuilder(expressions).column(names.get(0), body);
        boolean ifExists = modify.ifExists() != null;
        Alteration modification = new Alteration.ModifyColumn(
                column, ifExists, modify.FIRST() != null, modify.AFTER() == null ? "" : names.get(1));
        // In a ModifyColumn, an empty comment means that the comment stays.
        boolean clearsComment =
                column.comment().isEmpty() && body.columnClause().stream().anyMatch(clause -> clause.comment() != null);
        return clearsComment
                ? List.of(modification, new Alteration.CommentColumn(column.name(), ifExists, ""))
                : List.of(modification);
    }

    @Override
    public List<Alteration> visitRemoveColumnProperty(RemoveColumnPropertyContext remove) {
        return List.of(new Alteration.RemoveColumnProperty(
                terminals.columnName(remove.columnName()),
                remove.ifExists() != null,
                Alteration.ColumnProperty.valueOf(remove.property.getText().toUpperCase(Locale.ROOT))));
    }

    @Override
    public List<Alteration> visitModifyColumnSettings(ModifyColumnSettingsContext modify) {
        return List.of(new Alteration.ModifyColumnSettings(
                terminals.columnName(modify.columnName()),
                modify.ifExists() != null,
                modify.assignments() == null ? Map.of() : terminals.assignments(modify.assignments()),
                modify.name().stream().map(terminals::name).toList()));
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
    public List<Alteration> visitModifyOrderBy(ModifyOrderByContext modify) {
        Set<Integer> descending = new HashSet<>();
        List<Expression> key = tables.orderBy(modify.expression(), modify.direction(), descending);
        return List.of(new Alteration.ModifyOrderBy(key, Set.copyOf(descending)));
    }

    @Override
    public List<Alteration> visitModifyTtl(ModifyTtlContext modify) {
        return List.of(new Alteration.ModifyTtl(modify.ttl() == null ? List.of() : tables.ttl(modify.ttl())));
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

    @Override
    public List<Alteration> visitMutate(MutateContext mutate) {
        return List.of(new Alteration.Mutate(new MutationBuilder(expressions).command(mutate.mutation())));
    }

    private static TableElement.Kind kind(Token keyword) {
        return TableElement.Kind.valueOf(keyword.getText().toUpperCase(Locale.ROOT));
    }
}

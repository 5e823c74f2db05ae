package io.shardgate.sql.parser;

import io.shardgate.sql.ast.Alteration;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.grammar.ClickHouseBaseVisitor;
import io.shardgate.sql.grammar.ClickHouseParser.AlterContext;
import io.shardgate.sql.grammar.ClickHouseParser.AlterItemContext;
import io.shardgate.sql.grammar.ClickHouseParser.CreateIndexContext;
import io.shardgate.sql.grammar.ClickHouseParser.DeleteFromContext;
import io.shardgate.sql.grammar.ClickHouseParser.DropIndexContext;
import io.shardgate.sql.grammar.ClickHouseParser.ModifyQueryContext;
import io.shardgate.sql.grammar.ClickHouseParser.StatementContext;
import io.shardgate.sql.grammar.ClickHouseParser.TableContext;
import io.shardgate.sql.grammar.ClickHouseParser.UpdateContext;
import java.util.List;

/** Builds ALTER TABLE, and the statements that are short forms of it. */
final class AlterStatementBuilder extends ClickHouseBaseVisitor<Statement> {
    private final ExpressionBuilder expressions;
    private final TerminalReader terminals;
    private final TableDefinitionBuilder tables;
    private final MutationBuilder mutations;

    AlterStatementBuilder(ExpressionBuilder expressions, TableDefinitionBuilder tables) {
        this.expressions = expressions;
        this.tables = tables;
        terminals = expressions.terminals();
        mutations = new MutationBuilder(expressions);
    }

    /** A command on partitions goes to the shards, so it cannot be atomic with a change of the schema. */
    @Override
    public Statement visitAlter(AlterContext alter) {
        List<AlterItemContext> items = alter.alterItem();
        if (items.stream().allMatch(item -> item.partitionCommand() != null)) {
            PartitionCommandBuilder commands = new PartitionCommandBuilder(expressions);
            return new Statement.AlterPartitions(
                    terminals.table(alter.table()),
                    terminals.cluster(alter),
                    items.stream()
                            .map(item -> commands.command(item.partitionCommand()))
                            .toList());
        }
        if (items.stream().anyMatch(item -> item.partitionCommand() != null)) {
            throw UnsupportedSyntax.error(
                    "A command on partitions together with other alterations", "Send it as a statement of its own");
        }
        AlterationBuilder alterations = new AlterationBuilder(expressions, tables);
        return new Statement.AlterTable(
                terminals.table(alter.table()),
                terminals.cluster(alter),
                items.stream()
                        .flatMap(item -> alterations.visit(item.alteration()).stream())
                        .toList());
    }

    @Override
    public Statement visitModifyQuery(ModifyQueryContext modify) {
        return alterTable(modify, new Alteration.ModifyQuery(expressions.checked(modify.query())));
    }

    @Override
    public Statement visitDeleteFrom(DeleteFromContext delete) {
        return alterTable(
                delete, new Alteration.Mutate(mutations.delete(delete.inPartition(), delete.expression()), true));
    }

    @Override
    public Statement visitUpdate(UpdateContext update) {
        return alterTable(update, new Alteration.Mutate(mutations.update(update.updates())));
    }

    @Override
    public Statement visitCreateIndex(CreateIndexContext create) {
        TableElement index = tables.index(create.name(), create.indexBody());
        return alterTable(create, new Alteration.AddElement(index, create.ifNotExists() != null, false, ""));
    }

    @Override
    public Statement visitDropIndex(DropIndexContext drop) {
        return alterTable(
                drop,
                new Alteration.DropElement(
                        TableElement.Kind.INDEX, terminals.name(drop.name()), drop.ifExists() != null));
    }

    private Statement alterTable(StatementContext statement, Alteration alteration) {
        TableName table = terminals.table(statement.getRuleContext(TableContext.class, 0));
        return new Statement.AlterTable(table, terminals.cluster(statement), List.of(alteration));
    }
}

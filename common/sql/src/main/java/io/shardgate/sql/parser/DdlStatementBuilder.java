package io.shardgate.sql.parser;

import static java.util.stream.Collectors.joining;

import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.grammar.ClickHouseBaseVisitor;
import io.shardgate.sql.grammar.ClickHouseLexer;
import io.shardgate.sql.grammar.ClickHouseParser.AttachTableContext;
import io.shardgate.sql.grammar.ClickHouseParser.CommentContext;
import io.shardgate.sql.grammar.ClickHouseParser.CreateDatabaseContext;
import io.shardgate.sql.grammar.ClickHouseParser.CreateOrdinaryViewContext;
import io.shardgate.sql.grammar.ClickHouseParser.CreateTableContext;
import io.shardgate.sql.grammar.ClickHouseParser.CreateViewContext;
import io.shardgate.sql.grammar.ClickHouseParser.DetachTableContext;
import io.shardgate.sql.grammar.ClickHouseParser.DropDatabaseContext;
import io.shardgate.sql.grammar.ClickHouseParser.DropTableContext;
import io.shardgate.sql.grammar.ClickHouseParser.EngineClauseContext;
import io.shardgate.sql.grammar.ClickHouseParser.ExchangeTablesContext;
import io.shardgate.sql.grammar.ClickHouseParser.IfNotExistsContext;
import io.shardgate.sql.grammar.ClickHouseParser.OrReplaceContext;
import io.shardgate.sql.grammar.ClickHouseParser.RenameDatabaseContext;
import io.shardgate.sql.grammar.ClickHouseParser.RenameTablesContext;
import io.shardgate.sql.grammar.ClickHouseParser.StatementContext;
import io.shardgate.sql.grammar.ClickHouseParser.TruncateContext;
import io.shardgate.sql.grammar.ClickHouseParser.UndropTableContext;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Builds the statements that create, drop, rename, detach or empty databases and tables. */
final class DdlStatementBuilder extends ClickHouseBaseVisitor<Statement> {
    /** All of these mean the same here, since every schema change reaches the whole cluster. */
    private static final Set<String> DATABASE_ENGINES = Set.of("Atomic", "Ordinary", "Replicated");

    private final ExpressionBuilder expressions;
    private final TerminalReader terminals;
    private final TableDefinitionBuilder tables;

    DdlStatementBuilder(ExpressionBuilder expressions, TableDefinitionBuilder tables) {
        this.expressions = expressions;
        this.tables = tables;
        terminals = expressions.terminals();
    }

    @Override
    public Statement visitCreateDatabase(CreateDatabaseContext create) {
        EngineClauseContext engine = create.engineClause();
        if (engine != null && !DATABASE_ENGINES.contains(TableDefinitionBuilder.engineName(engine))) {
            throw UnsupportedSyntax.error(
                    "The database engine " + TableDefinitionBuilder.engineName(engine), "Leave the ENGINE out");
        }
        return new Statement.CreateDatabase(
                terminals.name(create.name()), create.ifNotExists() != null, terminals.cluster(create));
    }

    @Override
    public Statement visitCreateTable(CreateTableContext create) {
        Statement.CreateTable table = new Statement.CreateTable(
                terminals.table(create.table(0)),
                mode(create),
                terminals.cluster(create),
                tables.columns(create.elements()),
                tables.elements(create.elements()),
                create.like == null ? null : terminals.table(create.like),
                tables.storage(create.storage(), create.elements()),
                comment(create.comment()));
        return create.query() == null
                ? table
                : new Statement.CreateTableAsSelect(table, expressions.checked(create.query()), create.EMPTY() != null);
    }

    @Override
    public Statement visitCreateView(CreateViewContext create) {
        StorageDefinition storage = tables.storage(create.storage(), create.elements());
        if ((create.target == null) == (storage == null)) {
            throw ErrorCode.INCORRECT_QUERY.exception("A materialized view needs either TO a table or an ENGINE");
        }
        return new Statement.CreateView(
                terminals.table(create.table(0)),
                mode(create),
                terminals.cluster(create),
                create.target == null ? null : terminals.table(create.target),
                tables.columns(create.elements()),
                tables.elements(create.elements()),
                storage,
                create.POPULATE() != null,
                expressions.checked(create.query()),
                comment(create.comment()));
    }

    @Override
    public Statement visitCreateOrdinaryView(CreateOrdinaryViewContext create) {
        return new Statement.CreateOrdinaryView(
                terminals.table(create.table()),
                mode(create),
                terminals.cluster(create),
                tables.columnsOfView(create.elements()),
                expressions.checked(create.query()),
                comment(create.comment()));
    }

    @Override
    public Statement visitDropDatabase(DropDatabaseContext drop) {
        return new Statement.DropDatabase(
                terminals.name(drop.name()), drop.ifExists() != null, terminals.cluster(drop), drop.sync() != null);
    }

    @Override
    public Statement visitDropTable(DropTableContext drop) {
        return new Statement.DropTable(
                drop.table().stream().map(terminals::table).toList(),
                drop.ifExists() != null,
                terminals.cluster(drop),
                drop.VIEW() != null,
                drop.sync() != null);
    }

    @Override
    public Statement visitTruncate(TruncateContext truncate) {
        return new Statement.Truncate(
                terminals.table(truncate.table()), truncate.ifExists() != null, terminals.cluster(truncate));
    }

    @Override
    public Statement visitRenameDatabase(RenameDatabaseContext rename) {
        return new Statement.RenameDatabase(
                terminals.name(rename.name(0)),
                rename.ifExists() != null,
                terminals.name(rename.name(1)),
                terminals.cluster(rename));
    }

    @Override
    public Statement visitRenameTables(RenameTablesContext rename) {
        List<Statement.Renaming> renamings = rename.renaming().stream()
                .map(each -> new Statement.Renaming(
                        terminals.table(each.table(0)), terminals.table(each.table(1)), each.ifExists() != null))
                .toList();
        return new Statement.RenameTables(renamings, terminals.cluster(rename));
    }

    @Override
    public Statement visitExchangeTables(ExchangeTablesContext exchange) {
        List<TableName> names = exchange.table().stream().map(terminals::table).toList();
        List<Statement.Exchange> pairs = IntStream.range(0, names.size() / 2)
                .mapToObj(pair -> new Statement.Exchange(names.get(2 * pair), names.get(2 * pair + 1)))
                .toList();
        return new Statement.ExchangeTables(pairs, terminals.cluster(exchange));
    }

    @Override
    public Statement visitDetachTable(DetachTableContext detach) {
        return new Statement.DetachTable(
                terminals.table(detach.table()),
                detach.ifExists() != null,
                terminals.cluster(detach),
                detach.VIEW() != null);
    }

    @Override
    public Statement visitAttachTable(AttachTableContext attach) {
        return new Statement.AttachTable(
                terminals.table(attach.table()), attach.ifNotExists() != null, terminals.cluster(attach));
    }

    @Override
    public Statement visitUndropTable(UndropTableContext undrop) {
        if (undrop.WORD() != null && !undrop.WORD().getText().equalsIgnoreCase("UUID")) {
            throw FailFastParser.syntaxError(undrop.WORD().getSymbol(), "UUID was expected");
        }
        String uuid = undrop.STRING() == null ? "" : TerminalReader.string(undrop.STRING());
        return new Statement.UndropTable(terminals.table(undrop.table()), uuid, terminals.cluster(undrop));
    }

    private static Statement.CreateMode mode(StatementContext create) {
        IfNotExistsContext ifNotExists = create.getRuleContext(IfNotExistsContext.class, 0);
        boolean mustExist = create.getStart().getType() == ClickHouseLexer.REPLACE;
        if (!mustExist && create.getRuleContext(OrReplaceContext.class, 0) == null) {
            return ifNotExists == null ? Statement.CreateMode.CREATE : Statement.CreateMode.IF_NOT_EXISTS;
        }
        if (ifNotExists != null) {
            throw FailFastParser.syntaxError(ifNotExists.getStart(), "REPLACE and IF NOT EXISTS contradict each other");
        }
        return mustExist ? Statement.CreateMode.REPLACE : Statement.CreateMode.OR_REPLACE;
    }

    private static String comment(List<CommentContext> comments) {
        return comments.stream()
                .map(comment -> TerminalReader.string(comment.STRING()))
                .collect(joining(" "));
    }
}

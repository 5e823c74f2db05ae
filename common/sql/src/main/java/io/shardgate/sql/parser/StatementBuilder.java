package io.shardgate.sql.parser;

import static java.util.stream.Collectors.joining;

import io.shardgate.error.ErrorCode;
import io.shardgate.settings.SelectSettings;
import io.shardgate.sql.ast.Alteration;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.InsertColumn;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.grammar.ClickHouseBaseVisitor;
import io.shardgate.sql.grammar.ClickHouseLexer;
import io.shardgate.sql.grammar.ClickHouseParser.AlterContext;
import io.shardgate.sql.grammar.ClickHouseParser.AlterItemContext;
import io.shardgate.sql.grammar.ClickHouseParser.ClusterContext;
import io.shardgate.sql.grammar.ClickHouseParser.CommentContext;
import io.shardgate.sql.grammar.ClickHouseParser.CreateDatabaseContext;
import io.shardgate.sql.grammar.ClickHouseParser.CreateIndexContext;
import io.shardgate.sql.grammar.ClickHouseParser.CreateOrdinaryViewContext;
import io.shardgate.sql.grammar.ClickHouseParser.CreateTableContext;
import io.shardgate.sql.grammar.ClickHouseParser.CreateViewContext;
import io.shardgate.sql.grammar.ClickHouseParser.DescribeContext;
import io.shardgate.sql.grammar.ClickHouseParser.DropDatabaseContext;
import io.shardgate.sql.grammar.ClickHouseParser.DropIndexContext;
import io.shardgate.sql.grammar.ClickHouseParser.DropPartitionContext;
import io.shardgate.sql.grammar.ClickHouseParser.DropReplicaContext;
import io.shardgate.sql.grammar.ClickHouseParser.DropTableContext;
import io.shardgate.sql.grammar.ClickHouseParser.EngineClauseContext;
import io.shardgate.sql.grammar.ClickHouseParser.ExistsContext;
import io.shardgate.sql.grammar.ClickHouseParser.FlushBuffersContext;
import io.shardgate.sql.grammar.ClickHouseParser.FlushContext;
import io.shardgate.sql.grammar.ClickHouseParser.IfNotExistsContext;
import io.shardgate.sql.grammar.ClickHouseParser.InsertColumnContext;
import io.shardgate.sql.grammar.ClickHouseParser.InsertContext;
import io.shardgate.sql.grammar.ClickHouseParser.OptimizeContext;
import io.shardgate.sql.grammar.ClickHouseParser.OrReplaceContext;
import io.shardgate.sql.grammar.ClickHouseParser.PartitionContext;
import io.shardgate.sql.grammar.ClickHouseParser.QueryContext;
import io.shardgate.sql.grammar.ClickHouseParser.QueryStatementContext;
import io.shardgate.sql.grammar.ClickHouseParser.RepairReplicaContext;
import io.shardgate.sql.grammar.ClickHouseParser.SetContext;
import io.shardgate.sql.grammar.ClickHouseParser.SettingsContext;
import io.shardgate.sql.grammar.ClickHouseParser.ShowCreateContext;
import io.shardgate.sql.grammar.ClickHouseParser.ShowDatabasesContext;
import io.shardgate.sql.grammar.ClickHouseParser.ShowTablesContext;
import io.shardgate.sql.grammar.ClickHouseParser.StatementContext;
import io.shardgate.sql.grammar.ClickHouseParser.SwitchMergesContext;
import io.shardgate.sql.grammar.ClickHouseParser.SwitchSendsContext;
import io.shardgate.sql.grammar.ClickHouseParser.TruncateContext;
import io.shardgate.sql.grammar.ClickHouseParser.UseContext;
import io.shardgate.sql.grammar.ClickHouseParser.ValueContext;
import io.shardgate.sql.grammar.ClickHouseParser.WholeStatementContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the parse tree of one statement into a {@link Statement}. */
final class StatementBuilder extends ClickHouseBaseVisitor<Statement> {
    /** All of these mean the same here, since every schema change reaches the whole cluster. */
    private static final Set<String> DATABASE_ENGINES = Set.of("Atomic", "Ordinary", "Replicated");

    private final TerminalReader terminals;
    private final WholeStatementContext whole;
    private final ExpressionBuilder expressions;
    private final TableDefinitionBuilder tables;
    private final String format;

    StatementBuilder(TerminalReader terminals, WholeStatementContext whole) {
        this.terminals = terminals;
        this.whole = whole;
        expressions = new ExpressionBuilder(terminals);
        tables = new TableDefinitionBuilder(expressions);
        format = whole.format == null ? "" : terminals.name(whole.format);
    }

    Statement build() {
        StatementContext statement = whole.statement();
        boolean takesSettings = statement instanceof QueryStatementContext
                || statement instanceof InsertContext
                || statement instanceof DescribeContext;
        Statement built = visit(statement);
        if (takesSettings) {
            return built;
        }
        Map<String, String> settings = new LinkedHashMap<>(tables.statementSettings());
        settings.putAll(terminals.settings(whole.settings()));
        if (built instanceof Statement.CreateView || built instanceof Statement.CreateOrdinaryView) {
            SelectSettings.checkNested(settings(statement), true);
        }
        return settings.isEmpty() ? built : new Statement.WithSettings(built, settings);
    }

    @Override
    public Statement visitQueryStatement(QueryStatementContext query) {
        return new Statement.Query(select(query.query()), settings(query), format);
    }

    @Override
    public Statement visitInsert(InsertContext insert) {
        TableName table = terminals.table(insert.table());
        List<InsertColumn> columns =
                insert.insertColumn().stream().map(this::insertColumn).toList();
        if (insert.query() != null) {
            return new Statement.InsertSelect(table, columns, settings(insert), select(insert.query()));
        }
        String dataFormat = insert.VALUES() != null ? "Values" : terminals.name(insert.name());
        return new Statement.InsertData(table, columns, settings(insert), dataFormat);
    }

    @Override
    public Statement visitSet(SetContext set) {
        return new Statement.SetSettings(terminals.assignments(set.assignments()));
    }

    @Override
    public Statement visitUse(UseContext use) {
        return new Statement.Use(terminals.name(use.name()));
    }

    @Override
    public Statement visitDescribe(DescribeContext describe) {
        return new Statement.Describe(terminals.table(describe.table()), settings(describe), format);
    }

    @Override
    public Statement visitExists(ExistsContext exists) {
        return new Statement.Exists(terminals.table(exists.table()), format);
    }

    @Override
    public Statement visitShowCreate(ShowCreateContext show) {
        return new Statement.ShowCreate(terminals.table(show.table()), format);
    }

    @Override
    public Statement visitShowDatabases(ShowDatabasesContext show) {
        return new Statement.ShowDatabases(pattern(show.value()), format);
    }

    @Override
    public Statement visitShowTables(ShowTablesContext show) {
        String database = show.name() == null ? "" : terminals.name(show.name());
        return new Statement.ShowTables(database, show.FULL() != null, pattern(show.value()), format);
    }

    @Override
    public Statement visitCreateDatabase(CreateDatabaseContext create) {
        EngineClauseContext engine = create.engineClause();
        if (engine != null && !DATABASE_ENGINES.contains(TableDefinitionBuilder.engineName(engine))) {
            throw UnsupportedSyntax.error(
                    "The database engine " + TableDefinitionBuilder.engineName(engine), "Leave the ENGINE out");
        }
        return new Statement.CreateDatabase(
                terminals.name(create.name()), create.ifNotExists() != null, cluster(create));
    }

    @Override
    public Statement visitCreateTable(CreateTableContext create) {
        Statement.CreateTable table = new Statement.CreateTable(
                terminals.table(create.table(0)),
                mode(create),
                cluster(create),
                tables.columns(create.elements()),
                tables.elements(create.elements()),
                create.like == null ? null : terminals.table(create.like),
                tables.storage(create.storage(), create.elements()),
                comment(create.comment()));
        return create.query() == null
                ? table
                : new Statement.CreateTableAsSelect(table, select(create.query()), create.EMPTY() != null);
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
                cluster(create),
                create.target == null ? null : terminals.table(create.target),
                tables.columns(create.elements()),
                tables.elements(create.elements()),
                storage,
                create.POPULATE() != null,
                select(create.query()),
                comment(create.comment()));
    }

    @Override
    public Statement visitCreateOrdinaryView(CreateOrdinaryViewContext create) {
        return new Statement.CreateOrdinaryView(
                terminals.table(create.table()),
                mode(create),
                cluster(create),
                tables.columnsOfView(create.elements()),
                select(create.query()),
                comment(create.comment()));
    }

    @Override
    public Statement visitCreateIndex(CreateIndexContext create) {
        TableElement index = tables.index(create.name(), create.indexBody());
        return new Statement.AlterTable(
                terminals.table(create.table()),
                cluster(create),
                List.of(new Alteration.AddElement(index, create.ifNotExists() != null, false, "")));
    }

    @Override
    public Statement visitDropIndex(DropIndexContext drop) {
        Alteration alteration = new Alteration.DropElement(
                TableElement.Kind.INDEX, terminals.name(drop.name()), drop.ifExists() != null);
        return new Statement.AlterTable(terminals.table(drop.table()), cluster(drop), List.of(alteration));
    }

    @Override
    public Statement visitDropDatabase(DropDatabaseContext drop) {
        return new Statement.DropDatabase(terminals.name(drop.name()), drop.ifExists() != null, cluster(drop));
    }

    @Override
    public Statement visitDropTable(DropTableContext drop) {
        return new Statement.DropTable(
                terminals.table(drop.table()), drop.ifExists() != null, cluster(drop), drop.VIEW() != null);
    }

    @Override
    public Statement visitAlter(AlterContext alter) {
        TableName table = terminals.table(alter.table());
        List<AlterItemContext> items = alter.alterItem();
        if (items.size() == 1 && items.get(0).alteration() instanceof DropPartitionContext drop) {
            return new Statement.DropPartition(
                    table,
                    cluster(alter),
                    partition(drop.partition()),
                    drop.partition().ID() != null);
        }
        AlterationBuilder alterations = new AlterationBuilder(expressions, tables);
        return new Statement.AlterTable(
                table,
                cluster(alter),
                items.stream()
                        .flatMap(item -> alterations.visit(item.alteration()).stream())
                        .toList());
    }

    @Override
    public Statement visitTruncate(TruncateContext truncate) {
        return new Statement.Truncate(
                terminals.table(truncate.table()), truncate.ifExists() != null, cluster(truncate));
    }

    @Override
    public Statement visitOptimize(OptimizeContext optimize) {
        PartitionContext partition = optimize.partition();
        return new Statement.Optimize(
                terminals.table(optimize.table()),
                cluster(optimize),
                partition == null ? null : partition(partition),
                partition != null && partition.ID() != null,
                optimize.FINAL() != null);
    }

    @Override
    public Statement visitSwitchMerges(SwitchMergesContext merges) {
        TableName table = merges.table() == null ? null : terminals.table(merges.table());
        return new Statement.SwitchMerges(table, cluster(merges), merges.STOP() != null);
    }

    @Override
    public Statement visitFlush(FlushContext flush) {
        return new Statement.FlushDistributed(terminals.table(flush.table()), cluster(flush));
    }

    @Override
    public Statement visitFlushBuffers(FlushBuffersContext flush) {
        String buffer = flush.WORD().stream()
                .map(word -> word.getText().toUpperCase(Locale.ROOT))
                .collect(joining(" INSERT "));
        if (!buffer.equals("LOGS") && !buffer.equals("ASYNC INSERT QUEUE")) {
            throw UnsupportedSyntax.error("SYSTEM FLUSH " + buffer, "Leave the statement out");
        }
        return new Statement.FlushBuffers(cluster(flush));
    }

    @Override
    public Statement visitSwitchSends(SwitchSendsContext sends) {
        TableName table = sends.table() == null ? null : terminals.table(sends.table());
        return new Statement.SwitchSends(table, cluster(sends), sends.STOP() != null);
    }

    @Override
    public Statement visitRepairReplica(RepairReplicaContext repair) {
        TableName table = terminals.table(repair.table());
        return repair.SYNC() != null
                ? new Statement.SyncReplica(table, cluster(repair))
                : new Statement.RestoreReplica(table, cluster(repair));
    }

    @Override
    public Statement visitDropReplica(DropReplicaContext drop) {
        return new Statement.DropReplica(terminals.text(drop.value()));
    }

    private Select select(QueryContext query) {
        return AstLimits.checked(expressions.selects().query(query));
    }

    private InsertColumn insertColumn(InsertColumnContext item) {
        List<String> names = terminals.columnNames(item.columnName());
        return item.getStart().getText().equals("*")
                ? new InsertColumn.All(Set.copyOf(names))
                : new InsertColumn.Named(names.get(0));
    }

    private Expression partition(PartitionContext partition) {
        return partition.ID() != null
                ? new StringLiteral(terminals.text(partition.value()))
                : expressions.checked(partition.expression());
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

    /** Merges the SETTINGS clauses inside the statement, after it and after its FORMAT. */
    private Map<String, String> settings(StatementContext statement) {
        return terminals.settings(Stream.of(statement, whole)
                .flatMap(rule -> rule.getRuleContexts(SettingsContext.class).stream())
                .toList());
    }

    private String cluster(StatementContext statement) {
        ClusterContext cluster = statement.getRuleContext(ClusterContext.class, 0);
        if (cluster == null) {
            return "";
        }
        return cluster.name() != null ? terminals.name(cluster.name()) : TerminalReader.string(cluster.STRING());
    }

    private String pattern(@Nullable ValueContext like) {
        return like == null ? "%" : terminals.text(like);
    }
}

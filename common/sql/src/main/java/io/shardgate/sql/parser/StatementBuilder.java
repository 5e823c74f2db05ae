package io.shardgate.sql.parser;

import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.grammar.ClickHouseBaseVisitor;
import io.shardgate.sql.grammar.ClickHouseParser.AlterContext;
import io.shardgate.sql.grammar.ClickHouseParser.AlterationContext;
import io.shardgate.sql.grammar.ClickHouseParser.ClusterContext;
import io.shardgate.sql.grammar.ClickHouseParser.CreateDatabaseContext;
import io.shardgate.sql.grammar.ClickHouseParser.CreateTableContext;
import io.shardgate.sql.grammar.ClickHouseParser.CreateViewContext;
import io.shardgate.sql.grammar.ClickHouseParser.DescribeContext;
import io.shardgate.sql.grammar.ClickHouseParser.DropDatabaseContext;
import io.shardgate.sql.grammar.ClickHouseParser.DropReplicaContext;
import io.shardgate.sql.grammar.ClickHouseParser.DropTableContext;
import io.shardgate.sql.grammar.ClickHouseParser.ElementsContext;
import io.shardgate.sql.grammar.ClickHouseParser.ExistsContext;
import io.shardgate.sql.grammar.ClickHouseParser.FlushContext;
import io.shardgate.sql.grammar.ClickHouseParser.InsertContext;
import io.shardgate.sql.grammar.ClickHouseParser.OptimizeContext;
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
import io.shardgate.sql.grammar.ClickHouseParser.StorageContext;
import io.shardgate.sql.grammar.ClickHouseParser.SwitchSendsContext;
import io.shardgate.sql.grammar.ClickHouseParser.TruncateContext;
import io.shardgate.sql.grammar.ClickHouseParser.UseContext;
import io.shardgate.sql.grammar.ClickHouseParser.ValueContext;
import io.shardgate.sql.grammar.ClickHouseParser.WholeStatementContext;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the parse tree of one statement into a {@link Statement}. */
final class StatementBuilder extends ClickHouseBaseVisitor<Statement> {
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
        if (whole.settings() != null && !takesSettings) {
            throw UnsupportedSyntax.error("SETTINGS in this place");
        }
        return visit(statement);
    }

    @Override
    public Statement visitQueryStatement(QueryStatementContext query) {
        return new Statement.Query(select(query.query()), settings(query), format);
    }

    @Override
    public Statement visitInsert(InsertContext insert) {
        TableName table = terminals.table(insert.table());
        List<String> columns = terminals.columnNames(insert.columnName());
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
        if (create.engine != null && !Set.of("Atomic", "Ordinary").contains(terminals.name(create.engine))) {
            throw UnsupportedSyntax.error("The database engine " + terminals.name(create.engine));
        }
        return new Statement.CreateDatabase(
                terminals.name(create.name(0)), create.ifNotExists() != null, cluster(create));
    }

    @Override
    public Statement visitCreateTable(CreateTableContext create) {
        return new Statement.CreateTable(
                terminals.table(create.table(0)),
                create.ifNotExists() != null,
                cluster(create),
                tables.columns(create.elements()),
                tables.indexes(create.elements()),
                create.like == null ? null : terminals.table(create.like),
                storage(create.storage(), create.elements()),
                create.STRING() == null ? "" : TerminalReader.string(create.STRING()));
    }

    @Override
    public Statement visitCreateView(CreateViewContext create) {
        StorageDefinition storage = storage(create.storage(), create.elements());
        if ((create.target == null) == (storage == null)) {
            throw ErrorCode.INCORRECT_QUERY.exception("A materialized view needs either TO a table or an ENGINE");
        }
        return new Statement.CreateView(
                terminals.table(create.table(0)),
                create.ifNotExists() != null,
                cluster(create),
                create.target == null ? null : terminals.table(create.target),
                tables.columns(create.elements()),
                storage,
                select(create.query()));
    }

    @Override
    public Statement visitDropDatabase(DropDatabaseContext drop) {
        return new Statement.DropDatabase(terminals.name(drop.name()), drop.ifExists() != null, cluster(drop));
    }

    @Override
    public Statement visitDropTable(DropTableContext drop) {
        return new Statement.DropTable(terminals.table(drop.table()), drop.ifExists() != null, cluster(drop));
    }

    @Override
    public Statement visitAlter(AlterContext alter) {
        TableName table = terminals.table(alter.table());
        PartitionContext partition = alter.partition();
        if (partition == null) {
            return new Statement.AlterTable(
                    table,
                    cluster(alter),
                    alter.alteration().stream().map(this::alteration).toList());
        }
        Expression value = partition.ID() != null
                ? new StringLiteral(terminals.text(partition.value()))
                : AstLimits.checked(expressions.visit(partition.expression()));
        return new Statement.DropPartition(table, cluster(alter), value, partition.ID() != null);
    }

    private Statement.Alteration alteration(AlterationContext alteration) {
        if (alteration.column() == null) {
            return new Statement.ModifySettings(terminals.assignments(alteration.assignments()));
        }
        if (alteration.column().PRIMARY() != null) {
            throw UnsupportedSyntax.error("Adding a column to the PRIMARY KEY");
        }
        return new Statement.AddColumn(
                tables.column(alteration.column()),
                alteration.ifNotExists() != null,
                alteration.FIRST() != null,
                alteration.columnName() == null ? "" : terminals.columnName(alteration.columnName()));
    }

    @Override
    public Statement visitTruncate(TruncateContext truncate) {
        return new Statement.Truncate(
                terminals.table(truncate.table()), truncate.ifExists() != null, cluster(truncate));
    }

    @Override
    public Statement visitOptimize(OptimizeContext optimize) {
        return new Statement.Optimize(terminals.table(optimize.table()), cluster(optimize), optimize.FINAL() != null);
    }

    @Override
    public Statement visitFlush(FlushContext flush) {
        return new Statement.FlushDistributed(terminals.table(flush.table()), cluster(flush), settings(flush));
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

    private @Nullable StorageDefinition storage(@Nullable StorageContext storage, @Nullable ElementsContext elements) {
        if (storage != null) {
            return tables.storage(storage, elements);
        }
        List<Expression> key = tables.inlinePrimaryKey(elements);
        return key.isEmpty() ? null : new StorageDefinition("MergeTree", List.of(), List.of(), key, Map.of());
    }

    /** Merges the statement's own SETTINGS clauses with the one after FORMAT. */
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

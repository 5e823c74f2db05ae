package io.shardgate.sql.parser;

import io.shardgate.settings.SelectSettings;
import io.shardgate.sql.ast.InsertColumn;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.grammar.ClickHouseBaseVisitor;
import io.shardgate.sql.grammar.ClickHouseParser.DescribeContext;
import io.shardgate.sql.grammar.ClickHouseParser.ExistsContext;
import io.shardgate.sql.grammar.ClickHouseParser.InsertColumnContext;
import io.shardgate.sql.grammar.ClickHouseParser.InsertContext;
import io.shardgate.sql.grammar.ClickHouseParser.QueryStatementContext;
import io.shardgate.sql.grammar.ClickHouseParser.SetContext;
import io.shardgate.sql.grammar.ClickHouseParser.SettingsContext;
import io.shardgate.sql.grammar.ClickHouseParser.ShowCreateContext;
import io.shardgate.sql.grammar.ClickHouseParser.ShowDatabasesContext;
import io.shardgate.sql.grammar.ClickHouseParser.ShowTablesContext;
import io.shardgate.sql.grammar.ClickHouseParser.StatementContext;
import io.shardgate.sql.grammar.ClickHouseParser.UseContext;
import io.shardgate.sql.grammar.ClickHouseParser.ValueContext;
import io.shardgate.sql.grammar.ClickHouseParser.WholeStatementContext;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns the parse tree of one statement into a {@link Statement}. It builds those that read or insert rows, and has
 * the others built by the builder of their kind.
 */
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
        // A builder returns null for a statement that is not of its kind.
        Statement built = Stream.of(
                        this,
                        new DdlStatementBuilder(expressions, tables),
                        new AlterStatementBuilder(expressions, tables),
                        new SystemStatementBuilder(expressions, format))
                .map(statement::accept)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow();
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
        return new Statement.Query(expressions.checked(query.query()), settings(query), format);
    }

    @Override
    public Statement visitInsert(InsertContext insert) {
        TableName table = terminals.table(insert.table());
        List<InsertColumn> columns =
                insert.insertColumn().stream().map(this::insertColumn).toList();
        if (insert.query() != null) {
            return new Statement.InsertSelect(table, columns, settings(insert), expressions.checked(insert.query()));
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

    private InsertColumn insertColumn(InsertColumnContext item) {
        List<String> names = terminals.columnNames(item.columnName());
        return item.getStart().getText().equals("*")
                ? new InsertColumn.All(Set.copyOf(names))
                : new InsertColumn.Named(names.get(0));
    }

    /** Merges the SETTINGS clauses inside the statement, after it and after its FORMAT. */
    private Map<String, String> settings(StatementContext statement) {
        return terminals.settings(Stream.of(statement, whole)
                .flatMap(rule -> rule.getRuleContexts(SettingsContext.class).stream())
                .toList());
    }

    private String pattern(@Nullable ValueContext like) {
        return like == null ? "%" : terminals.text(like);
    }
}

package io.shardgate.gateway.read;

import io.shardgate.auth.User;
import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.concurrent.Cancellation;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.interpreter.NodeSystemTables;
import io.shardgate.interpreter.SystemTable;
import io.shardgate.interpreter.SystemTableProvider;
import io.shardgate.querylog.QueryTracker;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The nodes' system tables as a gateway shows them: the rows of every reachable node, with its shard and replica. */
public final class ClusterSystemTables implements SystemTableProvider {
    private static final List<Field> ORIGIN =
            List.of(new Field("shard_num", SimpleType.UINT32), new Field("replica", SimpleType.STRING));

    private final ClusterView cluster;
    private final ReplicaQueryClient queries;
    private final Executor executor;

    public ClusterSystemTables(ClusterView cluster, ReplicaQueryClient queries, Executor executor) {
        this.cluster = cluster;
        this.queries = queries;
        this.executor = executor;
    }

    @Override
    public List<SystemTable> tables() {
        return NodeSystemTables.withoutRows().stream().map(this::ofAllNodes).toList();
    }

    private SystemTable ofAllNodes(SystemTable own) {
        List<Field> fields =
                Stream.concat(own.fields().stream(), ORIGIN.stream()).toList();
        return new SystemTable(own.name(), fields, user -> {
            List<CompletableFuture<List<Block>>> answers = cluster.topology().replicas().stream()
                    .map(replica -> CompletableFuture.supplyAsync(() -> read(replica, own.name(), fields), executor))
                    .toList();
            List<Block> blocks = new ArrayList<>(List.of(Block.empty(fields)));
            answers.forEach(answer -> Deadline.NEVER.await(answer).ifPresent(blocks::addAll));
            return visibleTo(user, Block.concat(blocks));
        });
    }

    /** The nodes do not know who asks, so they send the rows of all tables. */
    private static Block visibleTo(User user, Block rows) {
        BytesColumn databases = (BytesColumn) rows.column("database");
        BytesColumn tables = (BytesColumn) rows.column("table");
        int[] visible = IntStream.range(0, rows.rows())
                .filter(row -> user.sees(new TableName(databases.getString(row), tables.getString(row))))
                .toArray();
        return rows.gather(visible, 0, visible.length);
    }

    private List<Block> read(Replica replica, String table, List<Field> fields) {
        Select select = SqlParser.select("SELECT *, toUInt32(" + replica.shard() + ") AS shard_num, "
                + SqlPrinter.quoteString(replica.name()) + " AS replica FROM system." + table);
        try (BlockSource result = queries.run(
                replica, select, StatementSettings.DEFAULTS, QueryTracker.NONE.origin(), Cancellation.NEVER)) {
            Block rows = result.readAll();
            return List.of(new Block(
                    fields, fields.stream().map(field -> columnOf(rows, field)).toList(), rows.rows()));
        } catch (ShardgateException failure) {
            // During an upgrade, a node of another release may lack the table.
            if (failure.code() == ErrorCode.NETWORK_ERROR || failure.code() == ErrorCode.UNKNOWN_TABLE) {
                return List.of();
            }
            throw failure;
        }
    }

    /** During an upgrade, a node of another release may lack a column. */
    private static Column columnOf(Block rows, Field field) {
        if (rows.indexOf(field.name()) >= 0) {
            return rows.column(field.name());
        }
        Column defaults = field.type().newColumn();
        for (int row = 0; row < rows.rows(); row++) {
            field.type().appendDefault(defaults);
        }
        return defaults;
    }
}

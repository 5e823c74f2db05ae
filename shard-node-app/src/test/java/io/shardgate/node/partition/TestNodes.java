package io.shardgate.node.partition;

import io.shardgate.client.CommandSender;
import io.shardgate.client.CommandTransport;
import io.shardgate.client.InternalRoutes;
import io.shardgate.client.NoResponseException;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.GatewayDrain;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.Topology;
import io.shardgate.error.ShardgateException;
import io.shardgate.interpreter.partition.PartitionInterpreter;
import io.shardgate.protocol.PartitionReport;
import io.shardgate.protocol.PartitionRequest;
import io.shardgate.protocol.ShardCommand;
import io.shardgate.query.SchemaQueryDescriber;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.testkit.runtime.EventLoop;
import io.shardgate.testkit.runtime.FakeProcess;
import io.shardgate.testkit.runtime.FakeWallClock;
import io.shardgate.testkit.runtime.FaultInjector;
import io.shardgate.testkit.zookeeper.FakeZooKeeper;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.springframework.util.FileSystemUtils;

/** A JUnit extension with two shards of two replicas, to which it sends statements as a gateway does. */
final class TestNodes implements InvocationInterceptor, ClusterView, GatewayDrain {
    final FaultInjector faults = new FaultInjector(1);
    final EventLoop loop = new EventLoop(faults);
    final FakeWallClock clock = new FakeWallClock(faults, "cluster");
    final FakeZooKeeper zooKeeper = new FakeZooKeeper(clock);
    final List<String> drained = new ArrayList<>();
    private final List<TestNode> nodes = new ArrayList<>();
    private Schema schema = Schema.INITIAL.upgraded();

    /** Carries a request to a node, or does not. */
    interface Network {
        PartitionReport deliver(TestNode node, PartitionRequest request) throws IOException;
    }

    /** @param replica 1 or 2. The first is the one that is asked first. */
    TestNode node(int shard, int replica) {
        return nodes.get(2 * shard + replica - 3);
    }

    LocalTable table(String name) {
        return schema.storageOf(new TableName("default", name));
    }

    void beginAgainInFormat1() {
        schema = Schema.INITIAL;
    }

    void define(String... statements) {
        for (String sql : statements) {
            schema = SchemaChange.apply(
                    schema,
                    (Statement.Ddl) SqlParser.statement(sql),
                    "default",
                    SchemaQueryDescriber.WITHOUT_SYSTEM_TABLES);
        }
    }

    void run(String sql) {
        run(sql, (node, request) -> node.commands.handle(request));
    }

    void run(String sql, Network over) {
        Statement statement = SqlParser.statement(sql);
        Settings settings = StatementSettings.DEFAULTS;
        if (statement instanceof Statement.WithSettings wrapped) {
            statement = wrapped.statement();
            settings = settings.with(wrapped.settings());
        }
        CommandTransport transport = (replica, route, command, shouldCancel) -> {
            TestNode node = nodes.stream()
                    .filter(each -> each.replica.equals(replica))
                    .findAny()
                    .orElseThrow();
            if (route.equals(InternalRoutes.COMMANDS)) {
                ShardCommand drop = ShardCommand.decode(command);
                node.commands.dropWithoutReceipt(schema, schema.storageOf(drop.table()), drop.argument());
                return new byte[0];
            }
            try {
                return PartitionReport.FORMAT.write(over.deliver(node, PartitionRequest.FORMAT.read(command)));
            } catch (IOException | FakeProcess.Killed lost) {
                throw new NoResponseException(NoResponseException.Kind.CUT_OFF, "No answer from " + replica, null);
            }
        };
        new PartitionInterpreter(this, Optional::empty, new CommandSender(this, transport, Runnable::run), this)
                .run((Statement.AlterPartitions) statement, "default", settings);
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> method, ExtensionContext context)
            throws Throwable {
        Path folder = Files.createTempDirectory("nodes");
        Optional<Throwable> failure = loop.run(() -> {
            try {
                for (int i = 0; i < 4; i++) {
                    nodes.add(new TestNode(
                            this,
                            new Replica(1 + i / 2, "r" + (1 + i % 2), "", new UUID(0, i)),
                            folder.resolve("node" + i)));
                }
                invocation.proceed();
            } catch (Throwable thrown) {
                loop.fail(thrown);
            }
        });
        FileSystemUtils.deleteRecursively(folder);
        if (failure.isPresent()) {
            throw failure.get();
        }
    }

    @Override
    public void drain(Collection<TableName> tables) {
        tables.forEach(table -> drained.add(table.table()));
    }

    @Override
    public void drainAndErase(Collection<TableName> tables) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public Schema schemaAtLeast(long version) {
        return schema;
    }

    @Override
    public Topology topology() {
        return new Topology(
                new UUID(0, 0), null, nodes.stream().map(node -> node.replica).toList());
    }

    @Override
    public ShardRouting routingAtLeast(int epoch) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean isAlive(UUID folder) {
        return true;
    }

    @Override
    public boolean hasJoined() {
        return true;
    }

    @Override
    public Optional<ShardgateException> outage() {
        return Optional.empty();
    }

    @Override
    public void onChange(Runnable listener) {
        throw new UnsupportedOperationException();
    }
}

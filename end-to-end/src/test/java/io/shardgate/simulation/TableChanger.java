package io.shardgate.simulation;

import static io.shardgate.simulation.SimulatedTables.ARCHIVE;
import static io.shardgate.simulation.SimulatedTables.LOCAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.concurrent.Deadline;
import io.shardgate.schema.Schema;
import io.shardgate.simulation.model.Effect;
import io.shardgate.simulation.model.History;
import io.shardgate.simulation.model.Interval;
import io.shardgate.simulation.model.ModelTable;
import io.shardgate.simulation.model.Operation;
import io.shardgate.sql.ast.TableName;
import io.shardgate.testkit.runtime.FaultInjector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Deletes, updates, moves and expires rows, and renames their tables. It records each statement in the history, and
 * reads the replicas after each. It waits for a statement's answer before it sends the next, so it knows which table
 * has which name.
 */
final class TableChanger {
    /** Each run uses only some kinds, so that one cannot always hide another's fault. */
    enum Kind {
        DELETE,
        UPDATE,
        FAILING_UPDATE,
        ATTACH_FROM,
        REPLACE,
        MOVE,
        DETACH,
        ATTACH,
        MODIFY_TTL,
        REMOVE_TTL,
        EXCHANGE,
        RENAME,
        DETACH_TABLE,
        UNDROP
    }

    private static final String ON_CLUSTER = " ON CLUSTER my_cluster ";

    private final FaultInjector faults;
    private final SimulatedTables tables;
    private final Operator operator;
    private final SqlClient client;
    private final History history;
    private final Inspector inspector;
    private final List<Kind> kinds;
    private final List<Erasure> erasures = new ArrayList<>();
    private final Set<Effect> unfinishedCopies = new HashSet<>();

    private int updates;

    /** A DELETE that has returned, with the ID that its table had. */
    record Erasure(Operation delete, UUID table) {}

    private record Start(long time, int commandsSent) {}

    TableChanger(
            FaultInjector faults,
            SimulatedTables tables,
            Operator operator,
            SqlClient client,
            History history,
            Inspector inspector) {
        this.faults = faults;
        this.tables = tables;
        this.operator = operator;
        this.client = client;
        this.history = history;
        this.inspector = inspector;
        kinds = Arrays.stream(Kind.values()).filter(kind -> faults.chance(0.6)).toList();
    }

    List<Erasure> erasures() {
        return erasures;
    }

    /** Some runs have a TTL before their first row, so that their parts are written under it. */
    void begin() {
        if (operator.schema().isFormat2() && faults.chance(0.3)) {
            long begin = faults.now();
            String sql = "ALTER TABLE events_local " + SimulatedTables.SET_TTL;
            operator.define(sql);
            recordReturned(sql, new Effect.SetTtl(target(), true, false), begin);
        }
    }

    void step() {
        if (faults.chance(0.03)) {
            truncate();
        } else if (operator.schema().isFormat2() && !kinds.isEmpty()) {
            run(faults.oneOf(kinds), faults.chance(0.65) ? target() : target().other());
            inspector.readSomeReplicas();
        }
    }

    private void run(Kind kind, ModelTable table) {
        String alter = "ALTER TABLE " + nameOf(table).table() + ON_CLUSTER;
        String other = nameOf(table.other()).table();
        int partition = tables.isPartitioned() ? faults.random().nextInt(2) : 0;
        String rows = " PARTITION " + (tables.isPartitioned() ? String.valueOf(partition) : "tuple()");
        switch (kind) {
            case DELETE -> delete(table);
            case UPDATE -> update(kind, table, null);
            case FAILING_UPDATE -> {
                update(kind, table, new Effect.Condition(7, 0));
                Deadline.sleep(faults.upTo(Duration.ofMillis(300)));
                client.killFailingMutations();
            }
            case ATTACH_FROM -> onPartition(kind, table, partition, alter + "ATTACH" + rows + " FROM " + other);
            case REPLACE -> onPartition(kind, table, partition, alter + "REPLACE" + rows + " FROM " + other);
            case MOVE -> onPartition(kind, table, partition, alter + "MOVE" + rows + " TO TABLE " + other);
            case DETACH, ATTACH -> onPartition(kind, table, partition, alter + kind + rows);
            case MODIFY_TTL -> setTtl(kind, table, alter + SimulatedTables.SET_TTL);
            case REMOVE_TTL -> {
                if (SimulatedTables.hasTtl(operator.schema().table(nameOf(table)))) {
                    setTtl(kind, table, alter + "REMOVE TTL");
                }
            }
            case EXCHANGE -> exchange(kind, "EXCHANGE TABLES events_local AND archive");
            case RENAME ->
                exchange(kind, "RENAME TABLE events_local TO spare, archive TO events_local, spare TO archive");
            case DETACH_TABLE -> setAside(kind, "DETACH TABLE archive", "ATTACH TABLE archive");
            case UNDROP -> setAside(kind, "DROP TABLE archive", "UNDROP TABLE archive");
        }
    }

    private void delete(ModelTable table) {
        Effect.Condition condition = newCondition();
        String name = nameOf(table).table() + ON_CLUSTER;
        Operation delete = mutate(
                Kind.DELETE,
                (faults.chance(0.5) ? "DELETE FROM " + name : "ALTER TABLE " + name + "DELETE ") + "WHERE " + condition,
                new Effect.Delete(table, condition));
        if (delete.hasReturned()) {
            erasures.add(new Erasure(delete, idOf(nameOf(table))));
        }
    }

    /** Each update adds another power of two, so an amount shows which updates its row has had. */
    private void update(Kind kind, ModelTable table, Effect.Condition failing) {
        Effect.Condition condition = newCondition();
        long increment = 1000L << (1 + updates++ % 20);
        String amount =
                SimulatedTables.amountOf(operator.schema().table(nameOf(table))).name();
        String trap = failing == null ? "" : " + 0 * intDiv(1, id % " + failing.divisor() + ")";
        mutate(
                kind,
                "ALTER TABLE %s%sUPDATE %s = toInt64(%3$s) + %d%s WHERE %s"
                        .formatted(nameOf(table).table(), ON_CLUSTER, amount, increment, trap, condition),
                new Effect.Update(table, condition, increment, failing));
    }

    private Effect.Condition newCondition() {
        int divisor = faults.oneOf(List.of(1, 3, 3, 5, 5));
        return new Effect.Condition(divisor, faults.random().nextInt(divisor));
    }

    private void onPartition(Kind kind, ModelTable table, int partition, String sql) {
        Effect effect = new Effect.OnPartition(Effect.OnPartition.Kind.valueOf(kind.name()), table, partition);
        if (kind == Kind.ATTACH_FROM) {
            attachFrom(sql, effect);
        } else {
            Start start = start();
            record(sql, effect, start, client.run(kind.name(), sql).isSuccess());
        }
    }

    /** The schema shows whether the names were swapped, also if the statement failed. */
    private void exchange(Kind kind, String sql) {
        UUID before = idOf(LOCAL);
        long begin = faults.now();
        boolean hasSucceeded = client.run(kind.name(), sql).isSuccess();
        boolean isSwapped = !schemaAfter(hasSucceeded).table(LOCAL).id().equals(before);
        assertThat(isSwapped || !hasSucceeded).as("%s swaps the names", sql).isTrue();
        if (isSwapped) {
            recordReturned(sql, new Effect.Exchange(), begin);
        }
    }

    private void setTtl(Kind kind, ModelTable table, String sql) {
        long begin = faults.now();
        boolean hasSucceeded = client.run(kind.name(), sql).isSuccess();
        boolean hasTtl = SimulatedTables.hasTtl(schemaAfter(hasSucceeded).table(nameOf(table)));
        assertThat(hasTtl == (kind == Kind.MODIFY_TTL) || !hasSucceeded)
                .as("%s is in the schema", sql)
                .isTrue();
        recordReturned(sql, new Effect.SetTtl(table, hasTtl, hasTtl && hasSucceeded), begin);
    }

    /** Takes a table away and brings it back, which must change none of its rows. */
    private void setAside(Kind kind, String away, String back) {
        if (!schemaAfter(client.run(kind.name(), away).isSuccess()).tables().containsKey(ARCHIVE)) {
            Deadline.sleep(faults.upTo(Duration.ofSeconds(1)));
            operator.define(back);
        }
    }

    private void truncate() {
        long begin = faults.now();
        long version = operator.define(tables.truncate());
        recordReturned("TRUNCATE", new Effect.Truncate(target(), version), begin);
    }

    /** A mutation that has failed may be repeated under its ID, and must still happen only once. */
    private Operation mutate(Kind kind, String statement, Effect effect) {
        boolean isRepeated = kind != Kind.FAILING_UPDATE && faults.chance(0.5);
        String sql = statement + " SETTINGS mutations_sync = 2"
                + (isRepeated ? ", mutation_id = '" + faults.now() + "'" : "");
        Start start = start();
        return record(sql, effect, start, runWhile(kind, sql, outcome -> isRepeated));
    }

    /**
     * A repeated {@code ATTACH FROM} completes the one that failed. So it too may change nothing on a shard, unless it is
     * recorded together with that.
     */
    private void attachFrom(String sql, Effect effect) {
        Start start = start();
        boolean hasSucceeded = runWhile(Kind.ATTACH_FROM, sql, outcome -> outcome == SqlClient.Outcome.SAFE_TO_REPEAT);
        boolean mayCompleteAnother = hasSucceeded ? unfinishedCopies.remove(effect) : !unfinishedCopies.add(effect);
        record(sql, effect, start, hasSucceeded && !mayCompleteAnother);
    }

    /** Runs a statement up to three times, as long as its failures pass the test. Returns whether it succeeded. */
    private boolean runWhile(Kind kind, String sql, Predicate<SqlClient.Outcome> mayRepeat) {
        SqlClient.Outcome outcome = client.run(kind.name(), sql);
        for (int tries = 1; tries < 3 && !outcome.isSuccess() && mayRepeat.test(outcome); tries++) {
            Deadline.sleep(faults.upTo(Duration.ofSeconds(1)));
            outcome = client.run(kind.name(), sql);
        }
        return outcome.isSuccess();
    }

    private Start start() {
        return new Start(faults.now(), client.commandsSent());
    }

    /** A statement that failed before it sent any command is left out, so it must have changed nothing. */
    private Operation record(String sql, Effect effect, Start start, boolean hasReturned) {
        Operation operation = new Operation(
                sql, effect, new Interval(start.time(), hasReturned ? faults.now() : Long.MAX_VALUE), hasReturned);
        if (hasReturned || client.commandsSent() > start.commandsSent()) {
            history.add(operation);
        }
        return operation;
    }

    private void recordReturned(String sql, Effect effect, long begin) {
        history.add(new Operation(sql, effect, new Interval(begin, faults.now()), true));
    }

    private Schema schemaAfter(boolean hasSucceeded) {
        return hasSucceeded ? operator.schema() : operator.settledSchema();
    }

    private ModelTable target() {
        return SimulatedTables.targetIn(operator.schema());
    }

    private TableName nameOf(ModelTable table) {
        return table == target() ? LOCAL : ARCHIVE;
    }

    private UUID idOf(TableName name) {
        return operator.schema().table(name).id();
    }
}

package io.shardgate.simulation;

import static io.shardgate.simulation.SimulatedTables.ARCHIVE;
import static io.shardgate.simulation.SimulatedTables.LOCAL;
import static io.shardgate.simulation.SimulatedTables.VIEW;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.node.part.PartRowReader;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.store.DetachedPartHandover;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.simulation.model.Copy;
import io.shardgate.simulation.model.History;
import io.shardgate.simulation.model.Interval;
import io.shardgate.simulation.model.ModelTable;
import io.shardgate.simulation.model.Observation;
import io.shardgate.sql.ast.TableName;
import io.shardgate.testkit.runtime.FaultInjector;
import io.shardgate.type.Field;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * Reads what the replicas hold, into the history. It reads their parts itself, since that shows both tables, their
 * detached partitions and the view at one point of the log, and costs far less than queries.
 */
final class Inspector {
    private final FaultInjector faults;
    private final SimulatedTables tables;
    private final Operator operator;
    private final List<Machine<SimulatedNode>> nodes;
    private final History history;
    private final Map<Reading, Block> decoded = new HashMap<>();

    private record Reading(PartName part, int checksum, List<Field> fields) {}

    private record Source(TableName name, boolean isDetached, Part part) {}

    Inspector(
            FaultInjector faults,
            SimulatedTables tables,
            Operator operator,
            List<Machine<SimulatedNode>> nodes,
            History history) {
        this.faults = faults;
        this.tables = tables;
        this.operator = operator;
        this.nodes = nodes;
        this.history = history;
    }

    /** Reads each log through one replica, if one answers and has all the parts. */
    void readSomeReplicas() {
        List<Machine<SimulatedNode>> shuffled = new ArrayList<>(nodes);
        Collections.shuffle(shuffled, faults.random());
        Set<Integer> done = new HashSet<>();
        for (Machine<SimulatedNode> node : shuffled) {
            int log = tables.isReplicated() ? shardOf(node) : nodes.indexOf(node);
            if (!done.contains(log) && read(node, false).isPresent()) {
                done.add(log);
            }
        }
    }

    Optional<Observation> read(Machine<SimulatedNode> machine, boolean isAtRest) {
        long begin = faults.now();
        long version = operator.schema().version();
        Optional<Observation> seen =
                machine.ask(node -> observe(machine, node, version, isAtRest)).flatMap(found -> found);
        seen.ifPresent(found -> {
            faults.record(machine + " holds " + found.copies());
            history.addRead(found, new Interval(begin, faults.now()));
        });
        return seen;
    }

    /** The IDs in a table of a replica that is at rest, in order. A part that it has yet to fetch is left out. */
    List<Long> idsIn(SimulatedNode node, TableName name) {
        TableStore store = node.store();
        store.catchUp();
        LocalTable table = node.cluster().schema().storageOf(name);
        return store.stateMachine().read(state -> state.table(table.id()).parts()).stream()
                .filter(store.files()::verify)
                .map(part -> rowsOf(part, table, store))
                .flatMap(rows -> IntStream.range(0, rows.rows()).mapToObj(row -> number(rows, "id", row)))
                .sorted()
                .toList();
    }

    private Optional<Observation> observe(
            Machine<SimulatedNode> machine, SimulatedNode node, long version, boolean isAtRest) {
        node.cluster().schemaAtLeast(version);
        TableStore store = node.store();
        store.catchUp();
        Schema schema = store.stateMachine().read(store::schemaFor);
        List<Source> sources = store.stateMachine().read(state -> sourcesIn(state, schema));
        // Nothing from here on waits, so no merge can delete a part meanwhile.
        if (!sources.stream().map(Source::part).allMatch(store.files()::verify)) {
            return Optional.empty();
        }
        Observation seen = new Observation(
                shardOf(machine),
                1 + nodes.indexOf(machine) % Simulation.REPLICAS,
                new TreeMap<>(),
                tables.hasView() ? new TreeMap<>() : null,
                new TreeMap<>(),
                isAtRest);
        ModelTable target = SimulatedTables.targetIn(schema);
        for (Source source : sources) {
            Block rows = rowsOf(source.part(), schema.storageOf(source.name()), store);
            add(rows, source, source.name().equals(LOCAL) ? target : target.other(), seen);
        }
        return Optional.of(seen);
    }

    /** The caller has verified this replica's file, so it reads as it did before, and as its peer's does. */
    private Block rowsOf(Part part, LocalTable table, TableStore store) {
        return decoded.computeIfAbsent(
                new Reading(part.name(), part.checksum(), table.columns().fields()),
                absent -> decode(part, table, store));
    }

    private static Block decode(Part part, LocalTable table, TableStore store) {
        try (PartRowReader reader =
                PartRowReader.open(table, part, store.files().folder())) {
            return reader.readAll();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private List<Source> sourcesIn(StoreState state, Schema schema) {
        List<Source> sources = new ArrayList<>();
        for (TableName name : tables.hasView() ? List.of(LOCAL, ARCHIVE, VIEW) : List.of(LOCAL, ARCHIVE)) {
            UUID id = schema.storageOf(name).id();
            state.table(id).parts().forEach(part -> sources.add(new Source(name, false, part)));
            DetachedPartHandover.detachedPartsOf(id, state).forEach(part -> sources.add(new Source(name, true, part)));
        }
        return sources;
    }

    private static void add(Block rows, Source source, ModelTable table, Observation seen) {
        for (int row = 0; row < rows.rows(); row++) {
            long id = number(rows, "id", row);
            if (source.name().equals(VIEW)) {
                seen.inView().merge(id, 1, Integer::sum);
                continue;
            }
            long amount = number(rows, rows.indexOf("amount") >= 0 ? "amount" : "total", row);
            seen.copies()
                    .computeIfAbsent(id, first -> new ArrayList<>())
                    .add(new Copy(table, source.isDetached(), amount));
            if (rows.indexOf("tag") >= 0) {
                seen.tags().computeIfAbsent(id, first -> new ArrayList<>()).add(number(rows, "tag", row));
            }
        }
    }

    /** An empty text reads as -1, which no row has. */
    static long number(Block rows, String column, int row) {
        if (rows.column(column) instanceof BytesColumn text) {
            return text.length(row) == 0 ? -1 : Long.parseLong(text.getString(row));
        }
        return ((LongColumn) rows.column(column)).get(row);
    }

    private int shardOf(Machine<SimulatedNode> node) {
        return 1 + nodes.indexOf(node) / Simulation.REPLICAS;
    }
}

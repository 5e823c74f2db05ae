package io.shardgate.simulation;

import static io.shardgate.simulation.SimulatedTables.ARCHIVE;
import static io.shardgate.simulation.SimulatedTables.LOCAL;
import static io.shardgate.simulation.SimulatedTables.POPULATED;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.block.Block;
import io.shardgate.parquet.PartReader;
import io.shardgate.simulation.model.Effect;
import io.shardgate.simulation.model.History;
import io.shardgate.simulation.model.ModelTable;
import io.shardgate.simulation.model.Observation;
import io.shardgate.simulation.model.Row;
import io.shardgate.sql.ast.TableName;
import io.shardgate.testkit.runtime.FaultInjector;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The invariants that are about the cluster at rest, and so need more than its history. Each failure names its own. */
record FinalChecks(
        FaultInjector faults,
        Operator operator,
        Inspector inspector,
        History history,
        List<TableChanger.Erasure> erasures,
        List<Machine<SimulatedNode>> nodes,
        List<Machine<SimulatedGateway>> gateways) {
    /** Reads every replica, until it has all its parts and has removed the expired rows without being asked. */
    List<Observation> expiredRowsAreGone() {
        Set<Long> expired = history.expiredBy(faults.now());
        Set<ModelTable> expiring = EnumSet.noneOf(ModelTable.class);
        for (TableName name : List.of(LOCAL, ARCHIVE)) {
            if (SimulatedTables.hasTtl(operator.schema().table(name))) {
                expiring.add(name.equals(LOCAL) ? target() : target().other());
            }
        }
        List<Observation> last = new ArrayList<>();
        for (Machine<SimulatedNode> node : nodes) {
            Simulation.await(
                    () -> "Expiry: " + node + " has all its parts, and no expired row",
                    () -> inspector
                            .read(node, true)
                            .filter(seen -> expired.stream()
                                    .flatMap(id -> seen.copies().getOrDefault(id, List.of()).stream())
                                    .noneMatch(copy -> !copy.isDetached() && expiring.contains(copy.table())))
                            .map(last::add)
                            .isPresent());
        }
        return last;
    }

    /** A query on one replica of each shard gives what its parts hold, in the columns' current names and types. */
    void queriesAgreeWithParts(List<Observation> last) {
        Set<Long> expiring =
                history.expiredBy(faults.now() + Duration.ofHours(1).toNanos());
        String amount = SimulatedTables.amountOf(operator.schema().table(LOCAL)).name();
        for (int first = 0; first < nodes.size(); first += Simulation.REPLICAS) {
            int node = first + faults.random().nextInt(Simulation.REPLICAS);
            ModelTable table = faults.chance(0.7) ? target() : target().other();
            TableName name = table == target() ? LOCAL : ARCHIVE;
            Block rows = running(nodes.get(node)).select("SELECT id, " + amount + " FROM " + name.table());
            List<List<Long>> expected = new ArrayList<>();
            last.get(node)
                    .copies()
                    .forEach((id, copies) -> copies.stream()
                            .filter(copy -> copy.table() == table && !copy.isDetached() && !expiring.contains(id))
                            .forEach(copy -> expected.add(List.of(id, copy.amount()))));
            assertThat(IntStream.range(0, rows.rows())
                            .mapToObj(row ->
                                    List.of(Inspector.number(rows, "id", row), Inspector.number(rows, amount, row)))
                            .filter(row -> !expiring.contains(row.get(0))))
                    .as("Queries: %s reads %s as its parts hold it", nodes.get(node), name)
                    .containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    /** No statement waits for this view, so it is the leaders that must finish it. */
    void populatedViewAgreesWithItsSource(List<Observation> last, long createdAt) {
        Set<Long> compared = history.untouchedSince(createdAt, faults.now());
        for (int node = 0; node < nodes.size(); node++) {
            Machine<SimulatedNode> machine = nodes.get(node);
            List<Long> source = new ArrayList<>();
            last.get(node)
                    .copies()
                    .forEach((id, copies) -> copies.stream()
                            .filter(copy -> copy.table() == target() && !copy.isDetached() && compared.contains(id))
                            .forEach(copy -> source.add(id)));
            Supplier<List<Long>> view = () -> inspector.idsIn(running(machine), POPULATED).stream()
                    .filter(compared::contains)
                    .toList();
            Simulation.await(
                    () -> "Views: %s's populated view has %s, and its source %s".formatted(machine, view.get(), source),
                    () -> view.get().equals(source));
        }
    }

    /** No file holds a deleted row: no part of its table, whether committed or not, and nothing at a gateway. */
    void deletedRowsHaveLeftEveryDisk() {
        for (TableChanger.Erasure erasure : erasures) {
            List<Row> erased = history.erasedBy(erasure.delete());
            Set<Long> ids = erased.stream().map(Row::id).collect(Collectors.toSet());
            for (Machine<SimulatedNode> node : nodes) {
                awaitNoFile(node, erasure, file -> isOf(erasure.table(), file) ? idsIn(file, ids) : List.of());
            }
            ModelTable table = ((Effect.Delete) erasure.delete().effect()).table();
            // A try that comes after the DELETE puts the row into a queue again.
            List<Row> unsent = erased.stream()
                    .filter(row -> row.tries().stream()
                            .allMatch(each ->
                                    each.time().end() <= erasure.delete().time().begin()
                                            && each.tables().equals(Set.of(table))))
                    .toList();
            for (Machine<SimulatedGateway> gateway : gateways) {
                awaitNoFile(gateway, erasure, file -> idsWithSecretIn(file, unsent));
            }
        }
    }

    private ModelTable target() {
        return SimulatedTables.targetIn(operator.schema());
    }

    /** @param leftOver gives the IDs of the deleted rows that a file holds */
    private static void awaitNoFile(
            Machine<?> machine, TableChanger.Erasure erasure, Function<Path, List<Long>> leftOver) {
        Supplier<List<String>> left = () -> machine.files().stream()
                .flatMap(file -> leftOver.apply(file).stream().map(id -> "row " + id + " in " + file))
                .toList();
        Simulation.await(
                () -> "Erasure: after %s, %s still has %s".formatted(erasure.delete(), machine, left.get()),
                () -> left.get().isEmpty());
    }

    /** A table's files are in a folder named after its ID, whose first half outlasts a TRUNCATE. */
    private static boolean isOf(UUID table, Path file) {
        return file.toString().contains(table.toString().substring(0, 18));
    }

    private static List<Long> idsIn(Path part, Set<Long> wanted) {
        try (PartReader reader = new PartReader(part)) {
            Block rows = reader.readAll();
            return IntStream.range(0, rows.rows())
                    .mapToObj(row -> Inspector.number(rows, "id", row))
                    .filter(wanted::contains)
                    .toList();
        } catch (IOException | RuntimeException torn) {
            // A file that was cut short may hold any row.
            return List.copyOf(wanted);
        }
    }

    /** Random bytes do not compress, so they are in a queue's file as they were sent. */
    private static List<Long> idsWithSecretIn(Path file, List<Row> wanted) {
        Map<Long, Long> bySecret = wanted.stream().collect(Collectors.toMap(Row::secret, Row::id));
        try {
            ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
            return IntStream.rangeClosed(0, bytes.limit() - Long.BYTES)
                    .mapToObj(at -> bySecret.get(bytes.getLong(at)))
                    .filter(Objects::nonNull)
                    .toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static SimulatedNode running(Machine<SimulatedNode> node) {
        return node.running().orElseThrow(() -> new AssertionError(node + " is not up"));
    }
}

package io.shardgate.node.mutation;

import static java.util.stream.Collectors.toSet;

import io.shardgate.block.Block;
import io.shardgate.mutation.MutationProgram;
import io.shardgate.mutation.RowFilter;
import io.shardgate.node.part.LocalParts;
import io.shardgate.node.part.PartDueTimes;
import io.shardgate.node.part.PartRewriter;
import io.shardgate.node.part.PartRowReader;
import io.shardgate.node.part.PartStorage;
import io.shardgate.node.read.PartPruner;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.TtlBounds;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ttl.DueTimes;
import io.shardgate.settings.TableSettings;
import io.shardgate.sql.ast.Expression;
import io.shardgate.type.Field;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Applies a mutation's program to one part at a time. A part must be pinned, and must have passed its checksum. */
final class PartMutator {
    private final PartStorage files;
    private final Schema schema;
    private final LocalTable table;
    private final MutationProgram program;
    private final Runnable checkNotCancelled;
    private final Expression necessaryCondition;
    private final PartPruner pruner = new PartPruner();

    /** @param checkNotCancelled is called before each block, and ends the work by throwing */
    PartMutator(
            PartStorage files, Schema schema, LocalTable table, MutationProgram program, Runnable checkNotCancelled) {
        this.files = files;
        this.schema = schema;
        this.table = table;
        this.program = program;
        this.checkNotCancelled = checkNotCancelled;
        necessaryCondition = program.necessaryCondition();
    }

    /** Returns the parts that their partitions and footers do not rule out. They need not be on this disk. */
    List<Part> candidatesAmong(List<Part> parts) {
        List<Part> covered = parts.stream()
                .filter(part -> program.covers(part.name().partition()))
                .toList();
        try (LocalParts.Pin ignored =
                files.localParts().pin(covered.stream().map(Part::name).toList())) {
            return pruner.prune(table, covered, necessaryCondition, files);
        }
    }

    /** Returns the level of a part's rewritten form. It is never higher, so the output never counts as merged from it. */
    int levelAfter(Part part) {
        return program.undoesMerges() ? 0 : part.name().level();
    }

    /** Whether the part has a row that the mutation may change. Only the columns of its conditions are read. */
    boolean changes(Part part) throws IOException {
        List<Field> stored;
        try (PartRowReader rows = PartRowReader.open(table, part, files.folder())) {
            stored = rows.storedFields();
        }
        return matchesAny(program.filters(part.name().partition(), stored), part);
    }

    /** See {@link MutationProgram#filtersForMerging}. */
    boolean needsMergeFirst(Part part) throws IOException {
        return matchesAny(program.filtersForMerging(part.name().partition()), part);
    }

    /** Returns nothing if the part turns out to be damaged. */
    Optional<Part> rewrite(Part part, PartName output) throws IOException {
        List<Field> fields = table.columns().fields();
        Optional<Instant> expiryTime = program.firstExpiresAt(part.name().partition());
        if (expiryTime.isPresent() && dueTimesOf(part).areAllDue(expiryTime.get())) {
            return Optional.of(files.write(output, fields, noRows -> {}, schema.version()));
        }
        try (LocalParts.Pin ignored = files.localParts().pin(List.of(part.name()));
                DroppedColumns dropped = new DroppedColumns(table, part, files.folder(), program.droppedInputs())) {
            return new PartRewriter(files).rewrite(schema, table, part, output, rows -> {
                checkNotCancelled.run();
                Block changed =
                        program.apply(dropped.appendTo(rows), part.name().partition());
                return new Block(fields, changed.columns().subList(0, fields.size()), changed.rows());
            });
        }
    }

    private DueTimes dueTimesOf(Part part) throws IOException {
        Optional<TtlBounds> known = TtlBounds.of(part, table.ttl());
        return known.isPresent()
                ? known.get().due()
                : PartDueTimes.read(table, part, files.folder(), checkNotCancelled);
    }

    private boolean matchesAny(List<RowFilter> filters, Part part) throws IOException {
        for (RowFilter filter : filters) {
            if (matches(filter, part)) {
                return true;
            }
        }
        return false;
    }

    private boolean matches(RowFilter filter, Part part) throws IOException {
        Instant expiryTime = filter.expiryTime().orElse(null);
        if (expiryTime != null) {
            DueTimes due = dueTimesOf(part);
            return table.settings().get(TableSettings.TTL_ONLY_DROP_PARTS)
                    ? due.areAllDue(expiryTime)
                    : due.isAnyDue(expiryTime);
        }
        Set<Integer> ids = filter.columns().stream().map(Field::id).collect(toSet());
        Set<String> names = table.columns().fields().stream()
                .filter(field -> ids.contains(field.id()))
                .map(Field::name)
                .collect(toSet());
        try (PartRowReader reader = PartRowReader.open(table, part, files.folder(), names);
                DroppedColumns dropped = new DroppedColumns(table, part, files.folder(), program.droppedInputs())) {
            for (Block rows = reader.next(); rows != null; rows = reader.next()) {
                checkNotCancelled.run();
                if (!filter.select(dropped.appendTo(rows), part.name().partition())
                        .isEmpty()) {
                    return true;
                }
            }
            return false;
        }
    }
}

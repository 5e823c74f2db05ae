package io.shardgate.insert.blockid;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.schema.Table;
import io.shardgate.schema.column.ColumnRevision;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.TupleType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Says how each column of a table entered the hashes of its rows before the table's revisions, so that an insert and
 * its retry get the same hashes with any ALTER between them. This is a stored format, like the hashes.
 *
 * <p>A column keeps its first name, its first place among the others, and its types in their order. A column that is
 * added under the name of a dropped one takes over from that, since the same input fills it.
 */
public final class ColumnLineages {
    /** Each costs every row of an insert a placeholder, so only the latest are read. */
    private static final int MAX_RETIRED = 16;

    private static final ColumnLineages NONE = new ColumnLineages();
    private static final Cache<TableColumns, ColumnLineages> KNOWN =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    private final Map<Integer, Lineage> byId = new HashMap<>();
    private final List<Lineage> order = new ArrayList<>();
    private final List<Retired> retired = new ArrayList<>();
    private int reinterpretations;

    /**
     * A name under which a producer may still send values that were hashed before, though they are now skipped.
     *
     * @param isRenamed whether its column is also read under a later name
     * @param addedAt the schema version that added its column, or 0
     */
    public record Retired(Field field, boolean isRenamed, long addedAt) {}

    static final class Lineage {
        final String salt;
        final List<DataType> types = new ArrayList<>();
        int place;

        Lineage(String salt) {
            this.salt = salt;
        }
    }

    private ColumnLineages() {}

    public static ColumnLineages of(Table table) {
        return table.columns().history().revisedAt() == 0 ? NONE : KNOWN.get(table.columns(), ColumnLineages::trace);
    }

    public List<Retired> retired() {
        return retired;
    }

    /** How many changes of type have given the bits of a column's values another meaning. */
    public int reinterpretations() {
        return reinterpretations;
    }

    boolean isEmpty() {
        return order.isEmpty();
    }

    Lineage of(Field field) {
        return requireNonNull(byId.get(field.id()));
    }

    private static ColumnLineages trace(TableColumns table) {
        ColumnLineages lineages = new ColumnLineages();
        Map<String, Integer> dropped = new HashMap<>();
        Map<String, Integer> earlier = Map.of();
        for (TableColumns state : table.statesSince(0)) {
            Set<Integer> present = Set.copyOf(state.ids().byName().values());
            earlier.forEach((name, id) -> {
                if (!present.contains(id)) {
                    dropped.put(name, id);
                }
            });
            lineages.follow(state, dropped);
            earlier = state.ids().byName();
        }
        for (int place = 0; place < lineages.order.size(); place++) {
            lineages.order.get(place).place = place;
        }
        lineages.findRetired(table);
        return lineages;
    }

    /** @param dropped the IDs of the dropped columns from which none has taken over, by their last names */
    private void follow(TableColumns state, Map<String, Integer> dropped) {
        Lineage previous = null;
        for (ColumnDefinition column : state.definitions()) {
            int id = state.ids().idOf(column.name());
            String firstName = state.ids().originalNames().get(id - 1);
            Lineage lineage = byId.get(id);
            if (lineage == null) {
                lineage = byId.get(dropped.remove(firstName));
            }
            if (lineage == null) {
                // Two columns with one salt would give equal hashes to rows that fill the one or the other.
                boolean isTaken = state.ids().originalNames().indexOf(firstName) < id - 1;
                lineage = new Lineage(isTaken ? firstName + "\0" + id : firstName);
                order.add(order.indexOf(previous) + 1, lineage);
            }
            DataType last = lineage.types.isEmpty() ? null : lineage.types.get(lineage.types.size() - 1);
            if (!column.type().equals(last)) {
                lineage.types.add(column.type());
                reinterpretations += last == null || SentValues.hashAlike(column.type(), last) ? 0 : 1;
            }
            byId.put(id, lineage);
            previous = lineage;
        }
    }

    /** A name that is like a present column's would fill that column, and is not retired. */
    private void findRetired(TableColumns table) {
        Set<String> taken = table.definitions().stream()
                .map(column -> ColumnMatcher.lettersOf(column.name()))
                .collect(toCollection(HashSet::new));
        Set<Integer> named = new HashSet<>(table.ids().byName().values());
        List<ColumnRevision.FormerColumn> formers =
                table.history().formerColumns().toList();
        for (int i = formers.size() - 1; i >= 0 && retired.size() < MAX_RETIRED; i--) {
            ColumnRevision.FormerColumn former = formers.get(i);
            DataType type = former.definition().type();
            // CSV spreads a tuple over several cells, which a failure could not take back together.
            if (former.kind() == ColumnDefinition.Kind.DEFAULT
                    && !(type instanceof TupleType)
                    && taken.add(ColumnMatcher.lettersOf(former.name()))) {
                boolean isRenamed = !named.add(former.id());
                retired.add(new Retired(new Field(former.name(), type, former.id()), isRenamed, former.addedAt()));
            }
        }
    }
}

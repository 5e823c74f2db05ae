package io.shardgate.node.store;

import io.shardgate.node.state.Part;
import io.shardgate.node.state.StoreState;
import io.shardgate.schema.FormerNames;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.MaterializedView;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/**
 * The task of giving a view that was created with POPULATE the rows that its source already held. It misses and doubles
 * no row, for these reasons:
 *
 * <ul>
 *   <li>Each entry of a log is decided under a schema that is no older than that of any entry before it. So the log has
 *       one point from which all inserts feed the view, however late a replica hears of the view.
 *   <li>A part records the version of the schema that it was written under. The rows from before that point are
 *       therefore those of the source's parts that are {@linkplain #covers older} than the view.
 *   <li>A merge under a schema that has the view leaves those parts alone until the view is populated. A merge under an
 *       older schema has only such parts for inputs, and its output is such a part.
 *   <li>One entry adds all that the view makes of them and records {@link StateChange.Populated}, and it is appended
 *       only to a state that lacks that record.
 * </ul>
 *
 * @param version the version of the schema that created the view
 */
public record Population(MaterializedView view, LocalTable source, long version) {

    /** Returns the populations of all the schema's views, whether they are done or not. */
    public static List<Population> allIn(Schema schema) {
        List<Population> all = new ArrayList<>();
        for (Table table : schema.tables().values()) {
            MaterializedView view = table.definition().view();
            if (view != null && view.populates()) {
                long version = table.definition().history().createdAt();
                // A table that has taken the source's name since has no rows that the view is owed.
                schema.findLocal(view.source())
                        .filter(source -> new FormerNames(schema).meantAlready(table, source, version))
                        .filter(source -> source.definition().history().createdAt() < version)
                        .ifPresent(source -> all.add(new Population(view, source, version)));
            }
        }
        all.sort(Comparator.comparingLong(Population::version));
        return all;
    }

    /** Returns a test for the parts that must not be merged under this schema. Later entries only release parts. */
    public static Predicate<Part> heldParts(Schema schema, StoreState state) {
        List<Population> open =
                allIn(schema).stream().filter(each -> !each.isRecordedIn(state)).toList();
        return open.isEmpty() ? part -> false : part -> open.stream().anyMatch(each -> each.covers(part));
    }

    /** Whether the part's rows entered the source without feeding the view. */
    public boolean covers(Part part) {
        return part.schemaVersion() < version && part.name().table().equals(source.id());
    }

    /** Whether the source has rows that the view is still to be given. */
    public boolean isPendingIn(StoreState state) {
        return !isRecordedIn(state) && state.table(source.id()).parts().stream().anyMatch(this::covers);
    }

    private boolean isRecordedIn(StoreState state) {
        return state.table(source.id()).hasPopulated(version);
    }
}

package io.shardgate.schema.column;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a table's columns came to be what they are, beyond their {@link ColumnIds}.
 *
 * @param revisions the oldest first. They are never forgotten, because a part or a piece may be of any age.
 * @param check the change of type that is under way, if there is one
 */
public record ColumnHistory(
        List<ColumnRevision> revisions, @Nullable TypeCheck check) {
    public static final ColumnHistory NONE = new ColumnHistory(List.of(), null);

    /** The schema version of the latest revision, or 0 if there is none. */
    public long revisedAt() {
        return revisions.isEmpty() ? 0 : latest().until();
    }

    /**
     * Whether values that were computed under this schema version may still be committed. If they may not, a check could
     * have missed them, and they must be computed again.
     */
    public boolean admitsPartsWrittenAt(long version) {
        return revisedAt() <= version && (check == null || check.since() <= version);
    }

    /** Adds a revision. That ends a check, whose result would be about other columns. */
    public ColumnHistory with(ColumnRevision next) {
        return new ColumnHistory(
                Stream.concat(revisions.stream(), Stream.of(next)).toList(), null);
    }

    public ColumnHistory withCheck(@Nullable TypeCheck begun) {
        return new ColumnHistory(revisions, begun);
    }

    /** Every former state of every column, the oldest first. */
    public Stream<ColumnRevision.FormerColumn> formerColumns() {
        return revisions.stream().flatMap(revision -> revision.columns().stream());
    }

    public ColumnRevision latest() {
        return revisions.get(revisions.size() - 1);
    }

    ColumnHistory withoutLatest() {
        return new ColumnHistory(revisions.subList(0, revisions.size() - 1), null);
    }
}

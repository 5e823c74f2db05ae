package io.shardgate.schema.history;

import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The names that one table has had. All versions are those of the schema.
 *
 * @param since the version in which the table got its present name. It is 0 if the table was created with a name that
 *     no renamed table had before.
 * @param former the latest of its earlier names, oldest first
 */
public record NameHistory(long since, List<FormerName> former) {
    public static final NameHistory NONE = new NameHistory(0, List.of());

    /** A table may be exchanged every minute for years. Rows that wait in a queue for longer than this are parked. */
    private static final int MAX_FORMER_NAMES = 32;

    /** A name that the table had from the version {@code since}, and no longer had in the version {@code until}. */
    public record FormerName(TableName name, long since, long until) {}

    /** Records that the table gave up a name in one version, and has had its present one since another. */
    public NameHistory after(TableName name, long until, long newSince) {
        return new NameHistory(
                newSince,
                Stream.concat(former.stream(), Stream.of(new FormerName(name, since, until)))
                        .skip(Math.max(0, former.size() + 1 - MAX_FORMER_NAMES))
                        .toList());
    }

    /** The table's name in a version that is not before its creation. It had none while it was dropped. */
    public Optional<TableName> nameAt(long version, TableName present) {
        return version >= since
                ? Optional.of(present)
                : former.stream()
                        .filter(each -> each.since() <= version && version < each.until())
                        .map(FormerName::name)
                        .findAny();
    }

    /** The last version in which the table gave up this name, or 0 if it never did. */
    public long gaveUp(TableName name) {
        return former.stream()
                .filter(each -> each.name().equals(name))
                .mapToLong(FormerName::until)
                .max()
                .orElse(0);
    }
}

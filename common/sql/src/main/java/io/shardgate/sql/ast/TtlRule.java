package io.shardgate.sql.ast;

import org.jspecify.annotations.Nullable;

/** One rule of a table's TTL clause. */
public sealed interface TtlRule {
    /** The time from which the rule applies to a row. */
    Expression time();

    /** Deletes the rows for which {@code where} is true, or all rows if it is null. */
    record Delete(Expression time, @Nullable Expression where) implements TtlRule {}

    /** A rule that is kept and has no effect. Its action is the text of TO DISK, TO VOLUME or RECOMPRESS. */
    record StorageHint(Expression time, String action) implements TtlRule {}
}

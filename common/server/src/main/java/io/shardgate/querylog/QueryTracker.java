package io.shardgate.querylog;

import static java.util.Objects.requireNonNull;

import io.shardgate.concurrent.Cancellation;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.ScriptReader;
import java.util.function.LongConsumer;

/**
 * Follows the statements of one request, one at a time. Only the request's thread reports to it. The default methods
 * serve work that no client has asked for, which is neither shown nor logged.
 */
public interface QueryTracker extends AutoCloseable {
    QueryTracker NONE = new QueryTracker() {};

    default QueryOrigin origin() {
        return QueryOrigin.of("", "", 0, QueryOrigin.NO_PROTOCOL, "", "");
    }

    /** Ends the current statement's queries. It is {@link Cancellation#NEVER} if stopping could leave half a change. */
    default Cancellation cancellation() {
        return Cancellation.NEVER;
    }

    /** Reports as much as is known of the next statement. Throws if the request has been killed. */
    default void begin(StatementFacts statement) {}

    default void produced(long rows, long bytes) {}

    default void wrote(long rows) {}

    default void succeeded() {}

    default void failed(Exception failure) {}

    /** Stops the current statement, if that is safe. Any thread may call this. */
    default void clientLeft() {}

    @Override
    default void close() {}

    /**
     * Parses the script's next statement, and begins it.
     *
     * @param reserveHeap see {@link ScriptReader#next(LongConsumer)}
     */
    default Statement beginNext(ScriptReader script, LongConsumer reserveHeap, String database, Settings settings) {
        Statement statement;
        try {
            statement = requireNonNull(script.next(reserveHeap));
        } catch (RuntimeException failure) {
            begin(StatementFacts.unparsed(script.lastText(), database, settings.explicitValues()));
            throw failure;
        }
        begin(StatementFacts.parsed(script.lastText(), statement, database, settings));
        return statement;
    }
}

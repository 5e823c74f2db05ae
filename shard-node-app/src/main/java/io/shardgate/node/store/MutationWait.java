package io.shardgate.node.store;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.Mutation;
import io.shardgate.schema.LocalTable;
import io.shardgate.sql.ast.SqlPrinter;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** Waits for a table's mutations, which any replica may be running. A failing one ends the wait with its cause. */
public final class MutationWait {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(5);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(500);

    private MutationWait() {}

    /** Returns once no mutation is open that began until this time of the log. */
    public static void untilAllHaveEnded(TableStore store, LocalTable table, long time, Deadline deadline) {
        for (Duration pause = FIRST_PAUSE; ; pause = longer(pause)) {
            store.catchUp();
            Mutation current = store.stateMachine()
                    .read(state -> state.table(table.id()).mutations().current())
                    .filter(mutation -> mutation.time() <= time)
                    .orElse(null);
            if (current == null) {
                return;
            }
            store.cluster().schema().localById(table.id());
            Mutation.Failure failure = current.failure();
            if (failure != null) {
                throw unfinished(
                        current,
                        table,
                        "is failing" + (failure.part().isEmpty() ? "" : " on part " + failure.part()) + ": "
                                + failure.reason());
            }
            if (deadline.hasPassed()) {
                throw unfinished(current, table, "is still running");
            }
            Deadline.sleep(pause);
        }
    }

    private static ShardgateException unfinished(Mutation mutation, LocalTable table, String state) {
        return ErrorCode.UNFINISHED
                .exception("Mutation " + mutation.id() + " of " + table.name() + " " + state
                        + ". It goes on until it is done, or until you run KILL MUTATION WHERE mutation_id = "
                        + SqlPrinter.quoteString(mutation.id()))
                .withKind(ErrorKind.CONFLICT);
    }

    private static Duration longer(Duration pause) {
        return Collections.min(List.of(pause.plus(pause.dividedBy(2)), LONGEST_PAUSE));
    }
}

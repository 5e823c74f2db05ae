package io.shardgate.interpreter;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.querylog.QueryTracker;
import io.shardgate.type.Field;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts a result's rows for the query log. */
public record TrackedResult(BlockSource rows, QueryTracker tracker) implements BlockSource {
    /** Hands the result to the client, and closes it. */
    public static void send(QueryInterpreter.Result result, Session session, ClientExchange client) throws IOException {
        try (BlockSource counted = new TrackedResult(result.rows(), session.tracker())) {
            client.result(new QueryInterpreter.Result(counted, result.format(), result.settings()));
        }
    }

    @Override
    public List<Field> fields() {
        return rows.fields();
    }

    @Override
    public @Nullable Block next() {
        Block block = rows.next();
        if (block != null) {
            tracker.produced(block.rows(), block.byteSize());
        }
        return block;
    }

    @Override
    public void close() {
        rows.close();
    }
}

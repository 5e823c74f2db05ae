package io.shardgate.insert;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardgate.block.InputBlock;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.sql.ast.TableName;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * Keeps an insert from being refused, or from losing a field, only because the schema here is a moment behind. The
 * schema is read again when an insert does not fit it, and the insert starts over if its table has changed.
 */
final class SchemaRecheck {
    /** The largest body that is kept so that it can be read twice. The producer must send a larger one again. */
    private static final int MAX_KEPT_BYTES = 256 << 10;

    /** A producer may always send a field that no table has, so skipped fields cause a look only this often. */
    private static final Duration SKIPPED_FIELDS_INTERVAL = Duration.ofSeconds(1);

    private static final String CHANGED = "tableChanged";

    private final Supplier<Schema> known;
    private final Supplier<Schema> rechecked;
    private final Cache<TableName, Deadline> nextLooks =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();

    SchemaRecheck(Supplier<Schema> known, Supplier<Schema> rechecked) {
        this.known = known;
        this.rechecked = rechecked;
    }

    Schema known() {
        return known.get();
    }

    /** The schema as it is known, or as it is read again if it would refuse the request's table or columns. */
    Schema schemaFor(InsertRequest request) {
        try {
            Schema schema = known.get();
            request.fieldsIn(schema);
            return schema;
        } catch (ShardgateException refusal) {
            return rechecked.get();
        }
    }

    /** Runs the insert, and runs it once more if {@link #watched} finds that the table has changed. */
    Receipt run(Schema schema, InsertBody body, BiFunction<Schema, InsertBody, Receipt> insert) {
        if (body.bytes() < 0 || body.bytes() > MAX_KEPT_BYTES) {
            return insert.apply(schema, body);
        }
        ByteArrayInputStream kept = keep(body);
        InsertBody replayable = body.withStream(kept);
        try {
            return insert.apply(schema, replayable);
        } catch (ShardgateException failure) {
            if (!failure.details().containsKey(CHANGED)) {
                throw failure;
            }
            kept.reset();
            return insert.apply(known.get(), replayable);
        }
    }

    /** The reader's blocks. A sink reads them all before it stores any, so a failure here leaves nothing behind. */
    ChunkSource watched(ChunkSource blocks, Supplier<Set<String>> skippedFields, Table table) {
        return () -> {
            InputBlock block;
            try {
                block = blocks.next();
            } catch (ShardgateException failure) {
                throw !failure.isTransient() && hasChanged(table) ? changed(table) : failure;
            }
            if (block == null && !skippedFields.get().isEmpty() && isLookDue(table) && hasChanged(table)) {
                throw changed(table);
            }
            return block;
        };
    }

    private boolean hasChanged(Table table) {
        Table current = rechecked.get().tables().get(table.name());
        return current != null
                && !current.columns().inputFields().equals(table.columns().inputFields());
    }

    private boolean isLookDue(Table table) {
        Deadline next = nextLooks.getIfPresent(table.name());
        if (next != null && !next.hasPassed()) {
            return false;
        }
        nextLooks.put(table.name(), Deadline.after(SKIPPED_FIELDS_INTERVAL));
        return true;
    }

    private static ByteArrayInputStream keep(InsertBody body) {
        byte[] bytes = new byte[(int) body.bytes() + 1];
        try {
            int count = body.stream().readNBytes(bytes, 0, bytes.length);
            if (count > body.bytes()) {
                throw new IllegalStateException("A body is longer than its bound of " + body.bytes() + " bytes");
            }
            return new ByteArrayInputStream(bytes, 0, count);
        } catch (IOException failure) {
            throw ShardgateException.of(failure);
        }
    }

    private static ShardgateException changed(Table table) {
        return ErrorCode.TABLE_IS_READ_ONLY
                .exception("The columns of " + table.name()
                        + " have changed while the rows were being read. Send the insert again")
                .withDetail(CHANGED, true);
    }
}

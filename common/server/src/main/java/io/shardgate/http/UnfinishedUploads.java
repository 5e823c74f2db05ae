package io.shardgate.http;

import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardgate.error.ErrorCode;
import io.shardgate.io.Spool;
import io.shardgate.rowhash.Hash128;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ConcurrentMap;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Detects a retry that holds only the end of its body.
 *
 * <p>After a connection reset, ClickHouse's Python client repeats the request with only the part of the body that it
 * had not sent yet, and that part parses as a valid insert. So this class keeps the length and checksum of what has
 * arrived under each {@code query_id}, and a retry must begin with the same bytes. The retry may arrive before the
 * server notices the reset, so an upload counts as unfinished from its start.
 */
final class UnfinishedUploads {
    private static final Duration RETENTION = Duration.ofMinutes(10);

    private final ConcurrentMap<Hash128, Attempt> byQueryId = Caffeine.newBuilder()
            .maximumSize(100_000)
            .expireAfterWrite(RETENTION)
            .executor(Runnable::run)
            .<Hash128, Attempt>build()
            .asMap();

    private record Prefix(long bytes, long checksum) {}

    Attempt begin(Optional<String> queryId) {
        Attempt attempt = new Attempt(queryId.map(Hash128::of).orElse(null));
        attempt.register();
        return attempt;
    }

    /** One upload. Without a {@code query_id}, nothing is recorded or checked. */
    final class Attempt {
        private final @Nullable Hash128 key;
        private final CRC32C checksum = new CRC32C();
        private volatile Prefix received = new Prefix(0, 0);
        private volatile boolean isComplete;
        private @Nullable Attempt earlier;

        private Attempt(@Nullable Hash128 key) {
            this.key = key;
        }

        void received(byte[] bytes, int length) {
            if (key != null) {
                checksum.update(bytes, 0, length);
                received = new Prefix(received.bytes + length, checksum.getValue());
            }
        }

        void finish() {
            isComplete = true;
            if (key != null) {
                byQueryId.remove(key, this);
            }
        }

        /** Remembers this failed upload from now on, unless an earlier one already shows how the body begins. */
        void abandon() {
            if (key != null && (earlier == null || earlier.isComplete || earlier.received.bytes == 0)) {
                byQueryId.put(key, this);
            }
            earlier = null;
        }

        void checkBeginsAsEarlier(Spool body) {
            if (key == null || earlier == null || earlier.isComplete) {
                return;
            }
            if (!begins(body, earlier.received)) {
                throw ErrorCode.CANNOT_READ_ALL_DATA.exception("An upload with this query_id was cut off or is still"
                        + " arriving, and this one does not begin as it did, so it may be only the remainder. Nothing was"
                        + " stored. Send all the rows again, under a new query_id");
            }
            byQueryId.remove(key, earlier);
        }

        private void register() {
            earlier = key == null ? null : byQueryId.putIfAbsent(key, this);
        }
    }

    private static boolean begins(Spool body, Prefix prefix) {
        if (body.size() < prefix.bytes) {
            return false;
        }
        try (CheckedInputStream start = new CheckedInputStream(body.input(), new CRC32C())) {
            start.skipNBytes(prefix.bytes);
            return start.getChecksum().getValue() == prefix.checksum;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}

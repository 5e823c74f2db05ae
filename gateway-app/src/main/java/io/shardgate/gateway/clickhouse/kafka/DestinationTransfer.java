package io.shardgate.gateway.clickhouse.kafka;

import static java.util.Objects.requireNonNull;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.client.InsertRequest;
import io.shardgate.gateway.clickhouse.delivery.settling.Baseline;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertErrors;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertSender;
import io.shardgate.gateway.clickhouse.delivery.settling.Settlement;
import io.shardgate.gateway.clickhouse.encoding.InsertEncoder;
import io.shardgate.gateway.clickhouse.kafka.RangeSeal.Cursor;
import io.shardgate.gateway.clickhouse.kafka.RangeSeal.Request;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.kafka.delivery.Decisions;
import io.shardgate.rowhash.Hash128;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Takes one destination through a range, one request at a time. Usually the first request has all its rows.
 *
 * <ul>
 *   <li>A request that this object has sealed is sent once. If that wrote nothing, the request is withdrawn, and its
 *       rows are free to be split or parsed anew.
 *   <li>Any other request may have been stored. It is sent only with the same rows and under the same token, and only
 *       while the dedup windows cover it. It is never split, unless no attempt can have passed the limit on partitions.
 * </ul>
 *
 * <p>One thread at a time works on it, while another may read its cursor.
 */
final class DestinationTransfer {
    private final SealedRange range;
    /** Null if the cluster no longer has it. */
    private final @Nullable Destination destination;

    private volatile Cursor cursor;
    private volatile @Nullable ShardgateException failure;
    /** Why the record at the cursor was refused, when it was sent alone. */
    private volatile @Nullable ShardgateException refusal;

    private @Nullable InsertSender sender;
    /** The baseline of a request that has never been sent. */
    private @Nullable Baseline unsent;
    /** The end of a request that an operator wants sent again. The same end gives the same token. */
    private long resendTo;

    private boolean wasJustRefused;

    DestinationTransfer(SealedRange range, Cursor cursor) {
        this.range = range;
        this.cursor = cursor;
        destination = range.destinationsOf(cursor.shard()).stream()
                .filter(cursor::isOf)
                .findAny()
                .orElse(null);
    }

    Cursor cursor() {
        return cursor;
    }

    /** Why it can go no further until the range is read again. */
    Optional<ShardgateException> failure() {
        return Optional.ofNullable(failure);
    }

    Optional<ShardgateException> refusal() {
        return Optional.ofNullable(refusal);
    }

    boolean isDone() {
        Cursor now = cursor;
        return now.request() == null && !range.rows().hasRowsFrom(now.shard(), now.from());
    }

    boolean needsRequest() {
        return cursor.request() == null && !isDone() && failure == null && refusal == null;
    }

    boolean canSend() {
        return cursor.request() != null && failure == null;
    }

    /** Carries out what an operator has decided about its rows since the last try. */
    void applyDecision() {
        Request request = cursor.request();
        range.decisions().take(questionId()).ifPresent(decision -> {
            long to = request == null || destination == null ? range.end() : request.to();
            range.warn(decision, "shard " + cursor.shard(), cursor.from(), to);
            if (decision == Decisions.Decision.SKIP) {
                range.noteOmitted(cursor.shard(), cursor.from(), to);
                cursor = cursor.at(to, Cursor.NO_LIMIT);
            } else if (request != null) {
                resendTo = request.to();
                cursor = cursor.with(null);
            }
        });
    }

    /** Chooses the rows of the next request, and notes where the windows stand before it. */
    void seal() {
        try {
            Baseline baseline = sender().baseline();
            try (RangeRows.Slice slice =
                    resendTo > cursor.from() && range.rows().countBetween(cursor.shard(), cursor.from(), resendTo) > 0
                            ? range.rows().between(cursor.shard(), cursor.from(), resendTo)
                            : range.rows().next(cursor.shard(), cursor.from(), cursor.rowLimit())) {
                ByteWriter bytes = new ByteWriter();
                baseline.write(bytes);
                cursor = cursor.with(
                        new Request(slice.end(), range.digestOf(slice, serverOf(baseline)), bytes.toBytes(), ""));
                unsent = baseline;
            }
        } catch (RuntimeException thrown) {
            fail(ShardgateException.of(thrown));
        }
    }

    /** Withdraws a request that has never been sent. */
    void unseal() {
        unsent = null;
        cursor = cursor.with(null);
    }

    void send() {
        Request request = requireNonNull(cursor.request());
        Baseline baseline = unsent;
        unsent = null;
        try (RangeRows.Slice slice = range.rows().between(cursor.shard(), cursor.from(), request.to())) {
            settle(request, slice, baseline != null ? sendFirst(request, slice, baseline) : resend(request, slice));
        } catch (RuntimeException thrown) {
            fail(ShardgateException.of(thrown));
        }
    }

    /** Goes on after the refused record. */
    void passRefused() {
        refusal = null;
        cursor = cursor.at(cursor.from() + 1, 2L * cursor.rowLimit());
    }

    private Settlement sendFirst(Request request, RangeRows.Slice slice, Baseline baseline) {
        InsertRequest insert;
        try {
            insert = encode(request, slice, baseline);
        } catch (ShardgateException unfit) {
            return new Settlement.NotWritten(unfit);
        }
        return sender().send(insert, baseline);
    }

    private Settlement resend(Request request, RangeRows.Slice slice) {
        if (!request.doubt().isEmpty()) {
            return new Settlement.InDoubt(ErrorCode.UNKNOWN_STATUS_OF_INSERT.exception(request.doubt()));
        }
        InsertSender to = sender();
        Baseline baseline = Baseline.read(
                new ByteReader("A baseline in Kafka's metadata", request.baseline()),
                requireNonNull(destination),
                range.table());
        Settlement settlement;
        try {
            if (range.digestOf(slice, serverOf(baseline)) != request.digest()) {
                return new Settlement.Incomplete(ErrorCode.UNKNOWN_STATUS_OF_INSERT.exception(
                        "The rows are in doubt: they may be stored, and the records now give other rows. The table or"
                                + " the source's settings have changed, or Kafka has removed some of the records"));
            }
            settlement = to.resend(encode(request, slice, baseline), baseline);
        } catch (ShardgateException unfit) {
            return unfit.isTransient() ? new Settlement.Unsettled(unfit) : new Settlement.Incomplete(unfit);
        }
        // The limit is a setting of the request, so the same rows have passed it in no earlier attempt either.
        return settlement instanceof Settlement.Incomplete failed
                        && range.isReadAlike()
                        && InsertErrors.exceedsPartitionLimit(failed.reason())
                ? new Settlement.RowsRefused(failed.reason())
                : settlement;
    }

    private void settle(Request request, RangeRows.Slice slice, Settlement settlement) {
        if (settlement instanceof Settlement.RowsRefused refused) {
            narrow(slice, refused.reason());
        } else if (settlement instanceof Settlement.NotWritten unwritten) {
            cursor = cursor.with(null);
            fail(unwritten.reason());
        } else if (settlement instanceof Settlement.Unsettled unsettled) {
            fail(unsettled.reason());
        } else if (settlement instanceof Settlement.Failure lasting) {
            if (lasting instanceof Settlement.InDoubt) {
                cursor = cursor.with(request.inDoubt(lasting.reason().message()));
            }
            askOperator(request.to(), lasting.reason());
        } else {
            range.decisions().withdraw(questionId());
            // Right after a refusal, the rows at fault are probably among as many again.
            cursor = cursor.at(request.to(), (wasJustRefused ? 1L : 4L) * cursor.rowLimit());
            wasJustRefused = false;
            if (isDone()) {
                range.release(requireNonNull(destination), sender());
            }
        }
    }

    /** Halves the next request, until the record at fault is alone. */
    private void narrow(RangeRows.Slice refused, ShardgateException reason) {
        wasJustRefused = true;
        resendTo = 0;
        if (refused.end() == refused.firstOffset() + 1) {
            refusal = reason.withMessage("Shard " + cursor.shard() + ": " + reason.message());
        }
        cursor = cursor.at(refused.firstOffset(), refused.rows() / 2);
    }

    private void fail(ShardgateException reason) {
        if (destination == null) {
            askOperator(range.end(), reason);
        } else {
            failure = reason.withMessage("Shard " + cursor.shard() + ": " + reason.message());
        }
    }

    private void askOperator(long to, ShardgateException reason) {
        String subject = "Shard " + cursor.shard() + ", offsets " + cursor.from() + " to " + (to - 1);
        failure = range.decisions().ask(questionId(), reason.withMessage(subject + ": " + reason.message()));
    }

    private InsertRequest encode(Request request, RangeRows.Slice slice, Baseline baseline) {
        ServerCatalog server = serverOf(baseline);
        // The digest is part of the token, so other rows are never taken for duplicates of these.
        String token = "shardgate-kafka-" + place().combine(request.to()).combine(request.digest());
        return InsertEncoder.encode(slice.pieces(), server).request(token, server);
    }

    private ServerCatalog serverOf(Baseline baseline) {
        return range.serverOf(requireNonNull(destination), baseline.replica());
    }

    private InsertSender sender() {
        if (destination == null) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The rows were meant for a replica that the cluster no longer has");
        }
        if (sender == null) {
            sender = range.senderTo(destination);
        }
        return sender;
    }

    private String questionId() {
        Request request = cursor.request();
        return Decisions.idOf(place().combine(request == null ? -1 : request.to()));
    }

    private Hash128 place() {
        return range.id().combine(cursor.shard()).combine(cursor.replica());
    }
}

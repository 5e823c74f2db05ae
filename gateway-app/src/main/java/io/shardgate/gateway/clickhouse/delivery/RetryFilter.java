package io.shardgate.gateway.clickhouse.delivery;

import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.sql.ast.TableName;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Catches producers' retries before their pieces are sealed, since ClickHouse sees only the token of a whole seal.
 *
 * <p>A seal's IDs are claimed after its fsync and before its first send. The claim then ends in {@link #stored}, {@link
 * #held} or {@link #release}. After a crash any of these calls may come again, and one that throws is repeated.
 *
 * <p>A seal that wrote nothing is dropped, and its pieces may never come again if their producer was waiting for them.
 * So a claim must not make another piece a duplicate until it is stored or held. That piece has to wait.
 */
public interface RetryFilter {
    /** What becomes of one piece. */
    sealed interface Verdict {}

    /**
     * The piece is to be sealed, perhaps with only some of its rows or none. The others count as duplicates.
     *
     * @param ids are kept in the seal, and are empty if the piece claims nothing
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Send(Piece piece, byte[] ids) implements Verdict {}

    /** The piece is not sent, and has this outcome. */
    record Answer(PieceOutcome outcome) implements Verdict {}

    /** The piece repeats an earlier one of the same call, and is screened again once that one has an outcome. */
    record Later() implements Verdict {}

    /**
     * The IDs of one seal. A seal that has none makes no claim.
     *
     * @param token is unique to the seal
     * @param ids the {@link Send#ids} of its pieces, without the empty ones
     */
    record Claim(String token, Destination destination, TableName table, List<byte[]> ids) {}

    /**
     * An answer of ClickHouse that has only just arrived.
     *
     * @param sinceSent the time since before the send that it confirms
     * @param isOfFirstAttempt if so, the server that answered has itself written the parts
     */
    record Confirmation(Duration sinceSent, boolean isOfFirstAttempt) {}

    /**
     * Returns a verdict for each piece. No other seal for this destination and table is unsettled on this gateway.
     *
     * @param server the one that the pieces would be sent to
     */
    List<Verdict> screen(Destination destination, TableName table, URI server, List<Piece> pieces);

    /** Returns false if another seal has one of the IDs. This one is then released, and its pieces are screened again. */
    boolean claim(Claim claim);

    /**
     * The rows are stored. This follows ClickHouse's answer at once, unless there was a crash or an operator says so.
     *
     * @param sinceSealed the time since before the first send
     */
    void stored(Claim claim, URI server, Duration sinceSealed, Optional<Confirmation> confirmation);

    /** The rows may be stored, and the gateway keeps them until they are stored or an operator discards them. */
    void held(Claim claim);

    /** The rows were not stored, or an operator has discarded them. IDs that another seal has stay as they are. */
    void release(Claim claim);
}

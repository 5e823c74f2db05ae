package io.shardgate.gateway.clickhouse.delivery.settling;

import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What ClickHouse's errors say about an insert. An error does not mean that nothing was stored, so only those that are
 * known to come before the first write count as refusals. Any other code leaves the insert unsettled.
 */
public final class InsertErrors {
    private static final int INCORRECT_DATA = 117;
    private static final int TOO_MANY_PARTS = 252;

    /** A function has failed on a value. Those that look something up may fail because their source is down. */
    private static final Pattern IN_FUNCTION = Pattern.compile("while executing 'FUNCTION (?!dict|joinGet)");

    /** In a function, these mean that a value is too short. Elsewhere they mean that a connection has ended. */
    private static final Set<Integer> OF_SHORT_INPUT = Set.of(32, 33);

    /** Tells the incorrect data that is a column's name or type from a value, such as a sign of 0. */
    private static final Pattern IN_HEADER =
            Pattern.compile("while reading header|^Unknown (column|field)|^Type of '|^Duplicate field");

    /** A constraint, {@code throwIf}, or a value on which an expression of the table fails. */
    private static final Set<Integer> OF_ROWS =
            Set.of(6, 25, 26, 27, 38, 41, 69, 70, 72, 131, 153, 190, 321, 349, 376, 395, 407, 467, 469, 675, 676, 691);

    /** The statement does not fit the table, its database or its columns as they are now. */
    private static final Set<Integer> OF_SCHEMA = Set.of(8, 10, 16, 44, 47, 53, 60, 81, 117);

    /** The server admits no insert of ours for now: a limit, a setting, the account, or a session that is gone. */
    private static final Set<Integer> OF_ADMISSION = Set.of(115, 164, 192, 193, 194, 195, 202, 372, 452, 497, 516);

    /** The server, its disks, the network or Keeper fail for now, or an earlier attempt is still running. */
    private static final Set<Integer> OF_SERVER = Set.of(
            3, 32, 33, 74, 75, 107, 159, 203, 209, 210, 216, 225, 236, 241, 242, 243, 252, 285, 286, 319, 373, 394, 425,
            439, 473, 499, 999);

    private InsertErrors() {}

    /** Whether the error is known to be no fault of the insert, so that later inserts would fare no better. */
    public static boolean isKnownToPass(ClickHouseException error) {
        return !isOfRows(error) && (OF_SERVER.contains(error.code()) || OF_ADMISSION.contains(error.code()));
    }

    public static boolean isOfSchema(ClickHouseException error) {
        return OF_SCHEMA.contains(error.code()) && !isOfRows(error);
    }

    static Settlement.Failure ofFirstAttempt(ClickHouseException error) {
        if (!isInView(error)) {
            if (isOfRows(error)) {
                return new Settlement.RowsRefused(error.toShardgateException().withKind(ErrorKind.INVALID));
            }
            if (OF_SCHEMA.contains(error.code())
                    || OF_ADMISSION.contains(error.code())
                    || error.code() == TOO_MANY_PARTS) {
                return new Settlement.NotWritten(transientReason(error));
            }
        }
        return exceedsPartitionLimitInView(error)
                ? new Settlement.Unsettled(transientReason(error))
                : ofPossibleWrite(error);
    }

    /** Judges an error after which rows may be stored, by this attempt or an earlier one. */
    static Settlement.Failure ofPossibleWrite(ClickHouseException error) {
        return isOfRows(error) || OF_SCHEMA.contains(error.code())
                ? new Settlement.Incomplete(error.toShardgateException().withKind(ErrorKind.INVALID))
                : new Settlement.Unsettled(transientReason(error));
    }

    static ShardgateException transientReason(ClickHouseException error) {
        return error.toShardgateException().withKind(ErrorKind.UNAVAILABLE);
    }

    /** Whether the table itself, and not a view's target, found too many partitions in the insert. */
    public static boolean exceedsPartitionLimit(ShardgateException reason) {
        return reason.message().contains("Too many partitions for single INSERT block")
                && !reason.message().contains("while pushing to view");
    }

    /** Whether the table has taken the insert, and a view's target has found too many partitions in it. */
    static boolean exceedsPartitionLimitInView(ClickHouseException error) {
        return hasTooManyPartitions(error) && isInView(error);
    }

    /** A bad value must not pass for a failure that ends by itself, or it holds up its queue for ever. */
    private static boolean isOfRows(ClickHouseException error) {
        int code = error.code();
        if (OF_ROWS.contains(code)) {
            return true;
        }
        if (IN_FUNCTION.matcher(error.message()).find()) {
            return OF_SHORT_INPUT.contains(code) || !(OF_SERVER.contains(code) || OF_ADMISSION.contains(code));
        }
        return code == INCORRECT_DATA ? !IN_HEADER.matcher(error.message()).find() : hasTooManyPartitions(error);
    }

    private static boolean hasTooManyPartitions(ClickHouseException error) {
        return error.code() == TOO_MANY_PARTS && error.message().startsWith("Too many partitions");
    }

    /** A table keeps its rows when one of its views fails. */
    private static boolean isInView(ClickHouseException error) {
        return error.message().contains("while pushing to view");
    }
}

package io.shardgate.cluster.membership;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The time that a majority of the cluster's clocks show. Expiry uses it, so that one wrong clock deletes nothing.
 *
 * <p>At each check a process writes its own clock's reading to ZooKeeper, which stamps the write with its own time. The
 * stamps make the readings of all processes comparable, and ZooKeeper's clock gets a vote too. Between checks the
 * monotonic clock carries the agreed time forward, so a wall clock that jumps is ignored at once.
 */
public final class ClusterClock implements InstantSource {
    static final Duration PERIOD = Duration.ofSeconds(10);

    /** Clocks that differ by no more than this agree. */
    private static final long TOLERANCE_MILLIS = 10_000;

    /**
     * How long a majority must disagree with the expected time before the time jumps. Processes on one machine share a
     * clock, and can be the majority for a moment while the others are still reconnecting.
     */
    private static final Duration JUMP_DELAY = Duration.ofMinutes(1);

    /**
     * A reading seems this old if ZooKeeper's own clock has jumped since, or if it is left from before a stop of the whole
     * cluster. Until it is renewed or its session ends, nothing tells which, so it votes for no time.
     */
    private static final Duration STALE = Duration.ofMinutes(5);

    /** The longest time for which a jump of the cluster's time into the future is in doubt. */
    private static final Duration MAX_JUMP_DOUBT = Duration.ofHours(1);

    /** Among this many clocks, one that is behind all others does not keep the time in doubt. */
    private static final int CLOCKS_TO_OUTVOTE_ONE = 5;

    private static final String CLOCKS = "/clocks";
    private static final VersionedJsonCodec<Long> READING =
            new VersionedJsonCodec<>("A clock's reading", 1, Long.class);

    private final ZnodeStore znodes;
    private final String path;
    private final WallClock own;
    private volatile @Nullable Check last;
    private @Nullable Deadline jumpDeadline;
    private @Nullable Deadline jumpDoubt;

    /** Until the first check, the time is at least this one's. */
    private volatile @Nullable Check floor;

    /** Why the agreed time has not been confirmed since the start or its last jump. It is empty once it has. */
    private volatile String unconfirmed = "this process has not compared its clock with the others yet";

    private volatile boolean isAboutToJump;

    /** The clock of this process's machine. */
    public interface WallClock extends InstantSource {}

    /**
     * The result of one check. At {@code nanoTime}, the cluster's time was {@code agreed}, this machine's clock showed
     * {@code shown} and ZooKeeper's showed {@code stamp}, all in milliseconds.
     */
    private record Check(long nanoTime, long agreed, long shown, long stamp) {
        long agreedAt(long laterNanoTime) {
            return agreed + TimeUnit.NANOSECONDS.toMillis(laterNanoTime - nanoTime);
        }
    }

    private record Reading(long time, boolean isStale) {}

    public ClusterClock(ZnodeStore znodes, UUID folder, WallClock own) {
        this.znodes = znodes;
        this.own = own;
        path = CLOCKS + "/" + folder;
    }

    /**
     * The machine's time if it agrees with the cluster's or has not been checked yet, and otherwise the cluster's time.
     */
    @Override
    public Instant instant() {
        Instant shown = own.instant();
        Check check = last;
        if (check == null) {
            Check known = floor;
            long earliest = known == null
                    ? Long.MIN_VALUE
                    : known.agreedAt(TimeAndRandom.current().nanoTime());
            return shown.toEpochMilli() + TOLERANCE_MILLIS >= earliest ? shown : Instant.ofEpochMilli(earliest);
        }
        long expected = check.agreedAt(TimeAndRandom.current().nanoTime());
        return agree(shown.toEpochMilli(), expected) ? shown : Instant.ofEpochMilli(expected);
    }

    /**
     * Returns why the time may be too late for rows to be deleted by it, if it may. A majority is not enough for that,
     * because the processes on one machine share its clock, and may be the only ones that have started.
     */
    public Optional<String> doubt() {
        return isAboutToJump
                ? Optional.of("most of the cluster's clocks have just jumped")
                : Optional.of(unconfirmed).filter(reason -> !reason.isEmpty());
    }

    /** How far this machine's clock was ahead of ZooKeeper's at the last check. */
    public Duration skew() {
        Check check = last;
        return Duration.ofMillis(check == null ? 0 : check.shown() - check.stamp());
    }

    /** A message for each wrong clock that the last check found. */
    public List<String> problems() {
        Check check = last;
        List<String> problems = new ArrayList<>();
        if (check != null && !agree(check.shown(), check.agreed())) {
            problems.add("This machine's clock is " + describe(check.shown() - check.agreed())
                    + " the cluster's time, and is ignored");
        }
        if (check != null && !agree(check.stamp(), check.agreed())) {
            problems.add("The clock of ZooKeeper's leader is " + describe(check.stamp() - check.agreed())
                    + " the cluster's time, and is ignored");
        }
        return problems;
    }

    /** Until the first check, ignores this machine's clock while it is before a time that is known to have passed. */
    void startNoEarlierThan(long millis) {
        floor = new Check(TimeAndRandom.current().nanoTime(), millis, millis, millis);
    }

    /**
     * Compares the clocks. The caller must have verified that ZooKeeper holds this cluster. The first check throws if
     * no time has a majority.
     *
     * @param nodes how many nodes the cluster has, alive or not, if that is known
     */
    synchronized void check(OptionalInt nodes) {
        znodes.ensurePath(CLOCKS);
        long start = TimeAndRandom.current().nanoTime();
        long shown = own.millis();
        znodes.putEphemeral(path, READING.write(shown));
        long stamp = znodes.read(path).orElseThrow(znodes::unreachable).stat().getMtime();
        long tookMillis = TimeUnit.NANOSECONDS.toMillis(TimeAndRandom.current().nanoTime() - start);
        if (!agree(shown, stamp) && tookMillis > TOLERANCE_MILLIS / 2) {
            throw ErrorCode.KEEPER_EXCEPTION.exception("ZooKeeper answers too slowly for its clock to be read");
        }
        Check before = last;
        long agreed = before == null
                ? majority(shown, stamp)
                        .orElseThrow(() -> ErrorCode.KEEPER_EXCEPTION.exception(
                                "The cluster's clocks do not agree on a time, and this machine's is "
                                        + describe(shown - stamp)
                                        + " ZooKeeper's. Set the clocks, or start another process to decide"))
                : nextAgreedTime(before.agreedAt(start), shown, stamp);
        last = new Check(start, agreed, shown, stamp);
        isAboutToJump = jumpDeadline != null;
        if (!unconfirmed.isEmpty() && nodes.isPresent()) {
            unconfirmed = whyUnconfirmed(agreed, stamp, nodes.getAsInt());
        }
    }

    private String whyUnconfirmed(long agreed, long stamp, int nodes) {
        if (jumpDoubt != null && !jumpDoubt.hasPassed()) {
            return "the cluster's time has jumped ahead. If it is right now, wait for up to an hour or restart the node";
        }
        List<Long> times = readings(stamp).stream().map(Reading::time).toList();
        int processes = times.size() - 1;
        if (2 * processes <= nodes) {
            return "too few processes are alive to compare their clocks: " + processes + " in a cluster of " + nodes
                    + " nodes";
        }
        long behind =
                times.stream().filter(time -> time < agreed - TOLERANCE_MILLIS).count();
        return behind > (times.size() < CLOCKS_TO_OUTVOTE_ONE ? 0 : 1)
                ? "a clock is " + describe(Collections.min(times) - agreed)
                        + " the cluster's time. /actuator/health of its process names it"
                : "";
    }

    private long nextAgreedTime(long expected, long shown, long stamp) {
        long time = agree(shown, expected) && agree(stamp, expected)
                ? shown
                : majority(shown, stamp).orElse(expected);
        if (!agree(time, expected)) {
            jumpDeadline = jumpDeadline == null ? Deadline.after(JUMP_DELAY) : jumpDeadline;
            if (!jumpDeadline.hasPassed()) {
                return expected;
            }
            unconfirmed = "the cluster's time has jumped";
            jumpDoubt = Deadline.after(
                    Duration.ofMillis(Math.max(0, Math.min(time - expected, MAX_JUMP_DOUBT.toMillis()))));
        }
        jumpDeadline = null;
        return time;
    }

    /**
     * The time that more than half of all clocks showed when ZooKeeper's clock showed {@code stamp}, if there is one.
     */
    private Optional<Long> majority(long shown, long stamp) {
        List<Reading> readings = readings(stamp);
        List<Long> votes = readings.stream()
                .filter(reading -> !reading.isStale())
                .map(Reading::time)
                .toList();
        return Stream.concat(Stream.of(shown), votes.stream())
                .filter(time ->
                        2 * votes.stream().filter(other -> agree(time, other)).count() > readings.size())
                .findFirst();
    }

    /** What ZooKeeper's clock and that of each live process showed when ZooKeeper's showed {@code stamp}. */
    private List<Reading> readings(long stamp) {
        List<Reading> readings = new ArrayList<>(List.of(new Reading(stamp, false)));
        for (String name : znodes.children(CLOCKS, null)) {
            znodes.read(CLOCKS + "/" + name).ifPresent(node -> {
                long age = stamp - node.stat().getMtime();
                boolean isStale = Math.abs(age) >= STALE.toMillis();
                readings.add(new Reading(READING.read(node.data()) + (isStale ? 0 : age), isStale));
            });
        }
        return readings;
    }

    private static boolean agree(long millis, long otherMillis) {
        return Math.abs(millis - otherMillis) <= TOLERANCE_MILLIS;
    }

    private static String describe(long leadMillis) {
        return Math.abs(leadMillis) / 1000 + " s " + (leadMillis > 0 ? "ahead of" : "behind");
    }
}

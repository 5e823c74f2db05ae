package io.shardgate.cluster;

import io.shardgate.binary.JsonDocument;
import io.shardgate.error.ErrorCode;
import io.shardgate.work.Surroundings;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The time that the cluster agrees on, so that no single wrong clock makes anything expire.
 *
 * <p>A process writes what its own clock shows to ZooKeeper, which stamps the write with its own time. If the two differ,
 * the other processes' latest writes decide which is right, and that may be either. Between checks the time is carried
 * forward by the monotonic clock, so a clock that jumps is ignored from that moment on.
 */
public final class ClusterClock implements InstantSource {
    static final Duration PERIOD = Duration.ofSeconds(10);

    /** Clocks that differ by no more than this agree. */
    private static final long TOLERANCE_MILLIS = 10_000;

    private static final String CLOCKS = "/clocks";
    private static final JsonDocument<Long> READING = new JsonDocument<>("A clock's reading", 1, Long.class);

    private final Znodes keeper;
    private final String path;
    private final WallClock own;
    private volatile @Nullable Check last;

    /** The clock of this process's machine. */
    public interface WallClock extends InstantSource {}

    /**
     * @param millis the cluster's time at {@code nanoTime}
     * @param isAgreed whether two clocks have shown that time
     */
    private record Check(long millis, long nanoTime, boolean isAgreed, long skewMillis, long ownErrorMillis) {
        long millisAt(long later) {
            return millis + TimeUnit.NANOSECONDS.toMillis(later - nanoTime);
        }
    }

    public ClusterClock(Znodes keeper, UUID folder, WallClock own) {
        this.keeper = keeper;
        this.own = own;
        path = CLOCKS + "/" + folder;
    }

    /** Before the first check it is the machine's own time. */
    @Override
    public Instant instant() {
        Instant shown = own.instant();
        Check check = last;
        if (check == null) {
            return shown;
        }
        long expected = check.millisAt(Surroundings.current().nanoTime());
        return agree(shown.toEpochMilli(), expected) ? shown : Instant.ofEpochMilli(expected);
    }

    /** How far this machine's clock was ahead of ZooKeeper's at the last check. */
    public Duration skew() {
        Check check = last;
        return Duration.ofMillis(check == null ? 0 : check.skewMillis());
    }

    /** Which clock needs setting, if one does. */
    public Optional<String> problem() {
        Check check = last;
        if (check == null || agree(check.skewMillis(), 0)) {
            return Optional.empty();
        }
        String verdict = !check.isAgreed()
                ? "No other process says which is right, so this one goes by the earlier"
                : agree(check.ownErrorMillis(), 0)
                        ? "The clock of ZooKeeper's leader is the wrong one, and is ignored"
                        : "This machine's is the wrong one, and is ignored";
        return Optional.of("This machine's clock is " + Math.abs(check.skewMillis()) / 1000 + " s "
                + (check.skewMillis() > 0 ? "ahead of" : "behind") + " ZooKeeper's. " + verdict);
    }

    /** Only for a ZooKeeper that has proved to be the cluster's. */
    public synchronized void check() {
        keeper.ensure(CLOCKS);
        long start = Surroundings.current().nanoTime();
        long shown = own.millis();
        keeper.putEphemeral(path, READING.write(shown));
        long stamp = keeper.read(path).orElseThrow(keeper::unreachable).stat().getMtime();
        long tookMillis = TimeUnit.NANOSECONDS.toMillis(Surroundings.current().nanoTime() - start);
        if (!agree(shown, stamp) && tookMillis > TOLERANCE_MILLIS / 2) {
            throw ErrorCode.KEEPER_EXCEPTION.exception("ZooKeeper answers too slowly for its clock to be read");
        }
        Optional<Long> agreed = agree(shown, stamp) ? Optional.of(shown) : mostShown(stamp);
        Check before = last;
        if (agreed.isEmpty() && before != null && before.isAgreed()) {
            agreed = Optional.of(before.millisAt(start));
        }
        long time = agreed.orElse(Math.min(shown, stamp));
        last = new Check(time, start, agreed.isPresent(), shown - stamp, shown - time);
    }

    /** What most clocks showed when ZooKeeper's showed this, if at least two agree. Of equals, it is the earliest. */
    private Optional<Long> mostShown(long stamp) {
        List<Long> times = new ArrayList<>(List.of(stamp));
        keeper.children(CLOCKS, null).stream()
                .flatMap(name -> keeper.read(CLOCKS + "/" + name).stream())
                // A reading from before ZooKeeper's own clock jumped would vouch for the new time.
                .filter(node -> Math.abs(node.stat().getMtime() - stamp) < 3 * PERIOD.toMillis())
                .forEach(node -> times.add(
                        READING.read(node.data()) + stamp - node.stat().getMtime()));
        ToLongFunction<Long> votes =
                time -> times.stream().filter(other -> agree(time, other)).count();
        return times.stream()
                .filter(time -> votes.applyAsLong(time) > 1)
                .min(Comparator.comparingLong(votes).reversed().thenComparing(Comparator.naturalOrder()));
    }

    private static boolean agree(long millis, long otherMillis) {
        return Math.abs(millis - otherMillis) <= TOLERANCE_MILLIS;
    }
}

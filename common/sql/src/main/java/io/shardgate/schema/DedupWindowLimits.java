package io.shardgate.schema;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.shardgate.error.ErrorCode;
import io.shardgate.schema.engine.TableEngine;
import io.shardgate.settings.Setting;
import io.shardgate.settings.Settings;
import io.shardgate.settings.TableSettings;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * How many block IDs a dedup window holds, and for how long. The components' names are stored in the schema.
 *
 * @param isCountSet whether a table setting gives the count. If not, the window exceeds the count to hold every ID that
 *     a retry may still need.
 */
public record DedupWindowLimits(long blocks, long seconds, boolean isCountSet) {
    /** The longest time after an insert within which its retry is expected. */
    public static final Duration RETRY_TIME = Duration.ofHours(1);

    /** The limits of a table that has no window settings. */
    public static final DedupWindowLimits DEFAULT = new DedupWindowLimits(
            TableSettings.REPLICATED_WINDOW.defaultValue(),
            TableSettings.REPLICATED_WINDOW_SECONDS.defaultValue(),
            false);

    public static final DedupWindowLimits OFF = new DedupWindowLimits(0, 0, true);

    /** Format 1 keeps IDs on the heap, and its processes refuse a schema with a larger window. */
    public static final int MAX_BLOCKS_IN_FORMAT_1 = 10_000_000;

    /**
     * The largest value of a window setting. As a number of seconds it is over a century, which stands for no limit.
     */
    private static final long MAX_UINT32 = 0xFFFF_FFFFL;

    static Map<DedupWindowKind, DedupWindowLimits> of(TableEngine engine, Settings settings) {
        Map<DedupWindowKind, DedupWindowLimits> limits = new EnumMap<>(DedupWindowKind.class);
        Setting<Long> size = sizeSetting(engine, DedupWindowKind.MAIN);
        if (engine.replicated()) {
            limits.put(DedupWindowKind.MAIN, of(settings, size, settings.get(TableSettings.REPLICATED_WINDOW_SECONDS)));
            limits.put(
                    DedupWindowKind.ASYNC,
                    of(settings, TableSettings.ASYNC_WINDOW, settings.get(TableSettings.ASYNC_WINDOW_SECONDS)));
        } else {
            limits.put(DedupWindowKind.MAIN, settings.isExplicit(size) ? of(settings, size, MAX_UINT32) : DEFAULT);
        }
        limits.put(DedupWindowKind.KEYS, limits.get(DedupWindowKind.MAIN));
        return limits;
    }

    /** The setting that says how many IDs a window holds. */
    public static Setting<Long> sizeSetting(TableEngine engine, DedupWindowKind kind) {
        if (!engine.replicated()) {
            return TableSettings.NON_REPLICATED_WINDOW;
        }
        return kind == DedupWindowKind.ASYNC ? TableSettings.ASYNC_WINDOW : TableSettings.REPLICATED_WINDOW;
    }

    @JsonIgnore
    public boolean isOff() {
        return blocks == 0 || seconds == 0;
    }

    /** The time in microseconds before which a recorded ID has expired. */
    public long oldestTime(long nowMicros) {
        return nowMicros - TimeUnit.SECONDS.toMicros(seconds);
    }

    /** Combines two limits, so that a window holds only the IDs that it would hold under both. */
    public DedupWindowLimits tighter(DedupWindowLimits other) {
        long count =
                isCountSet == other.isCountSet ? Math.min(blocks, other.blocks) : isCountSet ? blocks : other.blocks;
        return new DedupWindowLimits(count, Math.min(seconds, other.seconds), isCountSet || other.isCountSet);
    }

    private static DedupWindowLimits of(Settings settings, Setting<Long> blocks, long seconds) {
        if (settings.get(blocks) > MAX_UINT32) {
            throw ErrorCode.BAD_ARGUMENTS.exception(blocks.name() + " is at most " + MAX_UINT32);
        }
        return new DedupWindowLimits(settings.get(blocks), Math.min(MAX_UINT32, seconds), settings.isExplicit(blocks));
    }
}

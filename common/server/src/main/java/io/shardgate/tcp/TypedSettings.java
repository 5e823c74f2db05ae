package io.shardgate.tcp;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.Misspellings;
import io.shardgate.format.nativeformat.WireInput;
import io.shardgate.settings.SettingRegistry;
import io.shardgate.settings.StatementSettings;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads the settings of old clients, which send a value in the binary form of its type and do not say which that is. */
final class TypedSettings {
    /** Fractions come as text. The other settings that do are known by their defaults, which are no numbers. */
    private static final Set<String> FRACTIONS = Set.of(
            "input_format_allow_errors_ratio",
            "max_streams_multiplier_for_merge_tables",
            "max_streams_to_max_threads_ratio",
            "memory_profiler_sample_probability",
            "memory_tracker_fault_probability",
            "totals_auto_threshold");

    private static final Set<String> SIGNED = Set.of(
            "distributed_ddl_task_timeout",
            "http_zlib_compression_level",
            "network_zstd_compression_level",
            "os_thread_priority");

    /** These take a word too now, and were numbers then. */
    private static final Set<String> NUMBERS = Set.of("insert_quorum");

    private static final Map<String, Boolean> IS_TEXT = StatementSettings.REGISTRY.entries().stream()
            .collect(Collectors.toUnmodifiableMap(SettingRegistry.Entry::name, TypedSettings::isText));

    private TypedSettings() {}

    static String readValue(String name, WireInput in, int maxBytes) throws IOException {
        if (!IS_TEXT.containsKey(name)) {
            throw ErrorCode.UNKNOWN_SETTING.exception(
                    "Unknown setting '" + name + "'" + Misspellings.hint(name, IS_TEXT.keySet()));
        }
        if (IS_TEXT.get(name)) {
            return in.readString("the value of " + name, maxBytes);
        }
        long number = in.readVarUInt();
        return SIGNED.contains(name) ? Long.toString((number >>> 1) ^ -(number & 1)) : Long.toUnsignedString(number);
    }

    private static boolean isText(SettingRegistry.Entry entry) {
        String usual = StatementSettings.DEFAULTS.text(entry.setting());
        return FRACTIONS.contains(entry.name()) || !(usual.matches("-?\\d+") || NUMBERS.contains(entry.name()));
    }
}

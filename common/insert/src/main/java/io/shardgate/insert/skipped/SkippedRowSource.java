package io.shardgate.insert.skipped;

import java.util.List;
import java.util.Map;

/**
 * What it takes to read an insert's rows again.
 *
 * @param columns the insert's column list, or an empty list for all columns
 * @param header the lines of names and types, as they were sent
 */
@SuppressWarnings("ArrayRecordComponent") // The header need not be valid UTF-8, and sources are never compared.
public record SkippedRowSource(List<String> columns, Map<String, String> settings, byte[] header) {}

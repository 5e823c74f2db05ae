package io.shardgate.gateway.queue;

import java.nio.file.Path;

/** Some bytes of a segment, and where they belong. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Extent(Path segment, long offset, byte[] bytes) {}

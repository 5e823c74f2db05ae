package io.shardgate.gateway.queue.log;

import java.nio.file.Path;

/** Some bytes of a segment, and where they belong. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record SegmentExtent(Path segment, long offset, byte[] bytes) {}

package io.shardgate.gateway.queue.log;

import java.nio.file.Path;

/** A run of a segment's bytes, with the file and the offset at which they belong. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record SegmentExtent(Path segment, long offset, byte[] bytes) {}

/** A partition's progress, which is kept in the group's committed offset, and how a reader resumes from it. */
@NullMarked
package io.shardgate.gateway.kafka.checkpoint;

import org.jspecify.annotations.NullMarked;

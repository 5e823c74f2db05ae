/** A queue's append-only log: its segment files, and the group commit and shared journal that fsync its records. */
@NullMarked
package io.shardgate.gateway.queue.log;

import org.jspecify.annotations.NullMarked;

/**
 * The replicated state machine. A store's parts, dedup windows and applied sequence numbers are a pure function of its
 * commit log.
 */
@NullMarked
package io.shardgate.node.state;

import org.jspecify.annotations.NullMarked;

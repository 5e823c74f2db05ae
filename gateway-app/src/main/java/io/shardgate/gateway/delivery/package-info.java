/** Takes each routed insert and hands it to background or foreground delivery. */
@NullMarked
package io.shardgate.gateway.delivery;

import org.jspecify.annotations.NullMarked;

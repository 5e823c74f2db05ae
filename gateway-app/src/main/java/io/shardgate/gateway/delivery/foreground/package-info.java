/** Delivery of foreground inserts, whose caller waits, with no queue. */
@NullMarked
package io.shardgate.gateway.delivery.foreground;

import org.jspecify.annotations.NullMarked;

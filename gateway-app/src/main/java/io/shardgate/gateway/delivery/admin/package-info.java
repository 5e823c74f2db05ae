/** What operators do with the queues: inspect, flush, stop and drain them, and replay or discard parked pieces. */
@NullMarked
package io.shardgate.gateway.delivery.admin;

import org.jspecify.annotations.NullMarked;

/** Gauges for things that come and go, such as tables and queues. */
@NullMarked
package io.shardgate.metrics;

import org.jspecify.annotations.NullMarked;

/** A client of ClickHouse's native protocol that shares no code for packets or blocks with the server. */
@NullMarked
package io.shardgate.testkit.tcp;

import org.jspecify.annotations.NullMarked;

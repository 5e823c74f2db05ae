/** Tells from its tokens what a statement does, also if our parser cannot read it. */
@NullMarked
package io.shardgate.gateway.clickhouse.proxy.scan;

import org.jspecify.annotations.NullMarked;

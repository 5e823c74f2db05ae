/** Asks ClickHouse whether a table still has the rows of an earlier insert, or has been emptied since. */
@NullMarked
package io.shardgate.gateway.clickhouse.dedup.evidence;

import org.jspecify.annotations.NullMarked;

/** A table's TTL rules: which rows and values expire, and when. */
@NullMarked
package io.shardgate.schema.ttl;

import org.jspecify.annotations.NullMarked;

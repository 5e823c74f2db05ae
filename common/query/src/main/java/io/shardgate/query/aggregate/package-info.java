/** Aggregate functions, and the plan steps that compute them in DuckDB, in Java or on the shards. */
@NullMarked
package io.shardgate.query.aggregate;

import org.jspecify.annotations.NullMarked;

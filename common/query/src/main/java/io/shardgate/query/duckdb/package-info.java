/** The embedded DuckDB, the SQL that is sent to it, and the mapping of types to and from it. */
@NullMarked
package io.shardgate.query.duckdb;

import org.jspecify.annotations.NullMarked;

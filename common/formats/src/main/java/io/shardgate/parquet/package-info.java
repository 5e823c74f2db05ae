/** Writes parts and queries' temporary files as Parquet, and reads parts back for merges. Queries use DuckDB's reader. */
@NullMarked
package io.shardgate.parquet;

import org.jspecify.annotations.NullMarked;

/** Writes blocks as Parquet files. DuckDB reads them. */
@NullMarked
package io.shardgate.parquet;

import org.jspecify.annotations.NullMarked;

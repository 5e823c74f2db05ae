/** The format Parquet: matches a file's columns to a table's and converts their values, and writes results. */
@NullMarked
package io.shardgate.format.parquet;

import org.jspecify.annotations.NullMarked;

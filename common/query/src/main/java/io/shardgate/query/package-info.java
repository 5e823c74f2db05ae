/**
 * Queries. A {@code Select} becomes a tree of {@link io.shardgate.query.Plan} steps. DuckDB reads parts, groups, sorts
 * and joins; scalar functions run through {@code Formula}, so that they mean the same as in keys and defaults.
 */
@NullMarked
package io.shardgate.query;

import org.jspecify.annotations.NullMarked;

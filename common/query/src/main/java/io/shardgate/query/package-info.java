/**
 * Runs SELECT queries. Start at {@link io.shardgate.query.QueryEngine}, which has the planner turn a query into a tree of
 * {@link io.shardgate.query.plan.PlanStep}s. DuckDB reads parts, groups, sorts and joins. Scalar functions run in Java,
 * so that they give the same results as in sorting keys, sharding keys and defaults.
 */
@NullMarked
package io.shardgate.query;

import org.jspecify.annotations.NullMarked;

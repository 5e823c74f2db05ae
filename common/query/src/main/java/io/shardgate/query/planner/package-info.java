/** Resolves the names in a SELECT and turns its clauses into plan steps. */
@NullMarked
package io.shardgate.query.planner;

import org.jspecify.annotations.NullMarked;

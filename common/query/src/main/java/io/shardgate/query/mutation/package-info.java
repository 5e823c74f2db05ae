/** Binds the statements that delete or update stored rows, which takes the query engine for their subqueries. */
@NullMarked
package io.shardgate.query.mutation;

import org.jspecify.annotations.NullMarked;

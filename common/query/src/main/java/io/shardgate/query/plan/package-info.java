/** The steps of a query plan, and the state of one execution. */
@NullMarked
package io.shardgate.query.plan;

import org.jspecify.annotations.NullMarked;

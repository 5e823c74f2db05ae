/** Operations on expression trees, their types and their names, which every stage of planning uses. */
@NullMarked
package io.shardgate.query.expression;

import org.jspecify.annotations.NullMarked;

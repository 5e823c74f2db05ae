/** Functions that read JSON, from a string or from a column of the type JSON. */
@NullMarked
package io.shardgate.function.scalar.json;

import org.jspecify.annotations.NullMarked;

/** Makes tuples, and reads the parts of a composite value by position or by name. */
@NullMarked
package io.shardgate.function.scalar.tuple;

import org.jspecify.annotations.NullMarked;

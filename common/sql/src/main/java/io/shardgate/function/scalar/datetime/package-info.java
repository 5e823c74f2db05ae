/** Functions that take a date or a time apart, round it or format it. */
@NullMarked
package io.shardgate.function.scalar.datetime;

import org.jspecify.annotations.NullMarked;

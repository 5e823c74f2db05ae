/**
 * The running state of each aggregate function. What {@code Accumulator.write} gives is a stored format, which
 * {@code docs/stored-formats.md} describes.
 */
@NullMarked
package io.shardgate.function.aggregate.accumulator;

import org.jspecify.annotations.NullMarked;

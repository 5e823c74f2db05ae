/** Arithmetic on numbers, decimals and dates, and the mathematical, bitwise and rounding functions. */
@NullMarked
package io.shardgate.function.scalar.arithmetic;

import org.jspecify.annotations.NullMarked;

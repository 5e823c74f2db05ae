/** The input and output formats by their ClickHouse names. Callers start here. */
@NullMarked
package io.shardgate.format.registry;

import org.jspecify.annotations.NullMarked;

/** The parser and the printer of each type, which read and write text as ClickHouse does. */
@NullMarked
package io.shardgate.text.codec;

import org.jspecify.annotations.NullMarked;

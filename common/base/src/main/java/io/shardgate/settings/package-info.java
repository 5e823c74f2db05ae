/** Settings of statements and tables, under ClickHouse's names. */
@NullMarked
package io.shardgate.settings;

import org.jspecify.annotations.NullMarked;

/** Turns SQL text into a syntax tree, and splits a request into its statements and the data of its inserts. */
@NullMarked
package io.shardgate.sql.parser;

import org.jspecify.annotations.NullMarked;

/** Prints values of any type as JSON, for the JSON formats and for functions. */
@NullMarked
package io.shardgate.text.jsonoutput;

import org.jspecify.annotations.NullMarked;

/** Readers and writers of the JSON formats. */
@NullMarked
package io.shardgate.format.json;

import org.jspecify.annotations.NullMarked;

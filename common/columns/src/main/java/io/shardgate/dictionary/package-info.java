/** Dictionary encoding of columns whose values repeat. */
@NullMarked
package io.shardgate.dictionary;

import org.jspecify.annotations.NullMarked;

/** The building blocks of text formats: buffers, escapes, UTF-8, and the interfaces that parse and print a value. */
@NullMarked
package io.shardgate.text;

import org.jspecify.annotations.NullMarked;

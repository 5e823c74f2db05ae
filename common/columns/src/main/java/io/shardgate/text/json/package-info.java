/** JSON text: the escapes of its strings, and the form in which a value of the type JSON is stored. */
@NullMarked
package io.shardgate.text.json;

import org.jspecify.annotations.NullMarked;

/** Keeps the statements of a user who is limited to some tables from using, or revealing, any other. */
@NullMarked
package io.shardgate.interpreter.grants;

import org.jspecify.annotations.NullMarked;

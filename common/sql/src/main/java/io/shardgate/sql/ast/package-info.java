/** The syntax tree of SQL, and the printer that turns it back into text. Nothing here knows a table or a function. */
@NullMarked
package io.shardgate.sql.ast;

import org.jspecify.annotations.NullMarked;

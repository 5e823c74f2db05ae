/** What the schema remembers besides its present tables: their former names, and the dropped and detached ones. */
@NullMarked
package io.shardgate.schema.history;

import org.jspecify.annotations.NullMarked;

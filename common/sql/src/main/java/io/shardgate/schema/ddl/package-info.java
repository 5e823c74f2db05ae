/** How DDL statements change the schema, and what they may not do. */
@NullMarked
package io.shardgate.schema.ddl;

import org.jspecify.annotations.NullMarked;

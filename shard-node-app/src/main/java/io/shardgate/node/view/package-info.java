/** Runs the queries of materialized views on inserted rows. */
@NullMarked
package io.shardgate.node.view;

import org.jspecify.annotations.NullMarked;

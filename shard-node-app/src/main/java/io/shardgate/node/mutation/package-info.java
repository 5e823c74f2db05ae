/** Runs mutations: it finds the parts that one changes, rewrites them, and swaps them all in at once. */
@NullMarked
package io.shardgate.node.mutation;

import org.jspecify.annotations.NullMarked;

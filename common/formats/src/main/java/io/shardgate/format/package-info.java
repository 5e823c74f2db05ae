/**
 * The interfaces of format readers and writers, and the buffering, name matching and error reporting that they share.
 * Each family of formats has a subpackage, and {@code registry} finds a format by its name.
 */
@NullMarked
package io.shardgate.format;

import org.jspecify.annotations.NullMarked;

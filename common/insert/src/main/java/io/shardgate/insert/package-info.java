/** The insert path that all routes share. It cuts rows into blocks, identifies them and fills their defaults. */
@NullMarked
package io.shardgate.insert;

import org.jspecify.annotations.NullMarked;

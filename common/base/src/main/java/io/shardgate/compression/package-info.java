/** The encodings in which bodies and files are compressed. */
@NullMarked
package io.shardgate.compression;

import org.jspecify.annotations.NullMarked;

/** {@code ./shardgate check}, which lists what a schema needs and Shardgate lacks, without a cluster. */
@NullMarked
package io.shardgate.local.check;

import org.jspecify.annotations.NullMarked;

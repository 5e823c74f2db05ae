/** How a process joins the cluster, follows its metadata in ZooKeeper and changes it. */
@NullMarked
package io.shardgate.cluster.membership;

import org.jspecify.annotations.NullMarked;

/** Access to one cluster's znodes in ZooKeeper. */
@NullMarked
package io.shardgate.cluster.zookeeper;

import org.jspecify.annotations.NullMarked;

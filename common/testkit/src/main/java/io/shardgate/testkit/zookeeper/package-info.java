/** ZooKeeper's data and sessions in memory, with lost answers and expiries. */
package io.shardgate.testkit.zookeeper;

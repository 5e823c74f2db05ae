package io.shardgate.gateway.queue;

import io.shardgate.io.FileNameEscaper;
import io.shardgate.rowhash.Hash128;
import io.shardgate.sql.ast.TableName;
import java.nio.file.Path;

/**
 * Identifies a queue. The local table is part of the key because its engine decides how the pieces are delivered, even
 * after the Distributed table has been dropped or points elsewhere.
 *
 * @param epoch the epoch of the shard weights by which the queue's pieces were routed
 */
public record QueueKey(TableName table, TableName localTable, int shard, int epoch) {
    Path folderIn(Path root) {
        String target = Hash128.of(localTable.database())
                .combine(localTable.table())
                .toString()
                .substring(0, 12);
        return root.resolve(FileNameEscaper.escape(table.database()))
                .resolve(FileNameEscaper.escape(table.table()))
                .resolve("shard" + shard + "-" + target + (epoch == 0 ? "" : "-epoch" + epoch));
    }
}

package io.shardgate.gateway.queue;

import io.shardgate.io.FileNameEscaper;
import io.shardgate.rowhash.Hash128;
import io.shardgate.sql.ast.TableName;
import java.nio.file.Path;

/**
 * Names a queue. The local table is part of the name because it decides how the pieces are delivered, also after the
 * Distributed table has been dropped or made to point elsewhere.
 *
 * @param epoch that of the shard weights by which its pieces were routed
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

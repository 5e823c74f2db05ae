package io.shardgate.gateway.queue;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.shardgate.io.FileNameEscaper;
import io.shardgate.rowhash.Hash128;
import io.shardgate.sql.ast.TableName;
import java.nio.file.Path;

/**
 * Identifies a queue. The local table is part of the key because its engine decides how the pieces are delivered, even
 * after the Distributed table has been dropped or points elsewhere.
 *
 * @param epoch the epoch of the shard weights by which the queue's pieces were routed
 * @param namedSince the version of the schema in which a rename gave the local table that name, or 0. Two tables that
 *     swap names may have different engines, so their pieces must not share a queue.
 */
public record QueueKey(
        TableName table,
        TableName localTable,
        int shard,
        int epoch,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) long namedSince) {
    public QueueKey(TableName table, TableName localTable, int shard, int epoch) {
        this(table, localTable, shard, epoch, 0);
    }

    Path folderIn(Path root) {
        String target = Hash128.of(localTable.database())
                .combine(localTable.table())
                .toString()
                .substring(0, 12);
        return root.resolve(FileNameEscaper.escape(table.database()))
                .resolve(FileNameEscaper.escape(table.table()))
                .resolve("shard" + shard + "-" + target + (epoch == 0 ? "" : "-epoch" + epoch)
                        + (namedSince == 0 ? "" : "-since" + namedSince));
    }
}

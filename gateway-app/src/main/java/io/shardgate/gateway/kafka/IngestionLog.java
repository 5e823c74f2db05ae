package io.shardgate.gateway.kafka;

import io.shardgate.gateway.kafka.client.FetchedRecord;
import io.shardgate.gateway.kafka.client.RejectedRecord;
import io.shardgate.querylog.ProcessList;
import io.shardgate.querylog.QueryOrigin;
import io.shardgate.querylog.QueryTracker;
import io.shardgate.querylog.StatementFacts;
import io.shardgate.sql.ast.TableName;
import java.util.Map;

/** Enters what the Kafka sources store and refuse in the query log, as inserts of the user {@code (kafka)}. The brackets keep a real user of that name from seeing them as their own. */
public interface IngestionLog {
    void stored(TableName table, String partition, long rows);

    void rejected(TableName table, RejectedRecord letter);

    static IngestionLog into(ProcessList processes) {
        return new IngestionLog() {
            @Override
            public void stored(TableName table, String partition, long rows) {
                try (QueryTracker insert = processes.begin(origin(partition), insertInto(table), () -> false)) {
                    insert.wrote(rows);
                    insert.succeeded();
                }
            }

            @Override
            public void rejected(TableName table, RejectedRecord letter) {
                FetchedRecord record = letter.record();
                String id = record.topic() + "-" + record.partition() + "@" + record.offset();
                processes.refused(origin(id), insertInto(table), letter.reason());
            }
        };
    }

    private static QueryOrigin origin(String queryId) {
        return QueryOrigin.of("(kafka)", "", 0, QueryOrigin.NO_PROTOCOL, queryId, "");
    }

    private static StatementFacts insertInto(TableName table) {
        return StatementFacts.insert(table, Map::of);
    }
}

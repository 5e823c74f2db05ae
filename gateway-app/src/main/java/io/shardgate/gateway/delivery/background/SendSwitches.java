package io.shardgate.gateway.delivery.background;

import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.TableName;
import java.util.HashMap;
import java.util.Map;

/** Whether each table's queues may send. As in ClickHouse, a restart starts them all. */
final class SendSwitches {
    private final Map<TableName, Switch> byTable = new HashMap<>();
    private boolean othersAreStopped;

    /** @param hadTable false if it was set for the queue that a dropped table had left */
    private record Switch(boolean isStopped, boolean hadTable) {}

    synchronized boolean areStopped(TableName table) {
        Switch own = byTable.get(table);
        return own == null ? othersAreStopped : own.isStopped();
    }

    synchronized void setAll(boolean stopped) {
        byTable.clear();
        othersAreStopped = stopped;
    }

    synchronized void set(TableName table, boolean stopped, Schema schema) {
        byTable.put(table, new Switch(stopped, schema.tables().containsKey(table)));
    }

    /** A stop ends with its table, whose queue is then free to empty. */
    synchronized void forgetDropped(Schema schema) {
        byTable.entrySet()
                .removeIf(own -> own.getValue().hadTable() && !schema.tables().containsKey(own.getKey()));
    }
}

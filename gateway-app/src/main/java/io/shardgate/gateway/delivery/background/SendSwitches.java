package io.shardgate.gateway.delivery.background;

import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.TableName;
import java.util.HashMap;
import java.util.Map;

/**
 * The state of SYSTEM STOP and START DISTRIBUTED SENDS for each table. As in ClickHouse, a restart starts all sends.
 */
final class SendSwitches {
    private final Map<TableName, Switch> byTable = new HashMap<>();
    private boolean othersAreStopped;

    /** @param hadTable false if the switch was set for a queue whose table had already been dropped */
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

    /** Forgets the switches of dropped tables, so that their queues can empty. */
    synchronized void forgetDropped(Schema schema) {
        byTable.entrySet()
                .removeIf(own -> own.getValue().hadTable() && !schema.tables().containsKey(own.getKey()));
    }
}

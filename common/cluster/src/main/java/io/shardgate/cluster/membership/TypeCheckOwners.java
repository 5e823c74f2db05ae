package io.shardgate.cluster.membership;

import io.shardgate.cluster.zookeeper.ZnodeStore.Znode;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.Table;
import io.shardgate.schema.alter.TypeChecks;
import io.shardgate.schema.column.TypeCheck;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.zookeeper.Watcher;

/**
 * Ends the {@link TypeCheck}s that no statement is running any more, so that none refuses inserts for good. Any process
 * ends those of an owner that is not alive, and an owner ends those that it has given up. An ALTER changes a type only
 * while its check is in the schema, so ending one too early makes the ALTER fail and does no other harm.
 */
final class TypeCheckOwners {
    private final ClusterMetadataStore store;
    private final SchemaFollower schema;
    private final UUID self;

    /** The ID of the table of each statement here that may have a check. */
    private final List<UUID> running = new CopyOnWriteArrayList<>();

    /** The latest version that is known to have no check, and so needs no search at each refresh. */
    private long versionWithoutChecks = -1;

    TypeCheckOwners(ClusterMetadataStore store, SchemaFollower schema, UUID self) {
        this.store = store;
        this.schema = schema;
        this.self = self;
    }

    /** Lets this process have a check on the table until it calls {@link #release}. Returns its name as the owner. */
    UUID claim(UUID table) {
        running.add(table);
        return self;
    }

    void release(UUID table) {
        running.remove(table);
    }

    /** Returns the schema's latest znode. */
    Optional<Znode> endAbandoned(Optional<Znode> schemaZnode, Set<UUID> live, Watcher watcher) {
        Schema current = schema.current();
        if (current.version() == versionWithoutChecks) {
            return schemaZnode;
        }
        List<Table> checked =
                current.all(Table.class, each -> each.columns().history().check() != null);
        if (checked.isEmpty()) {
            versionWithoutChecks = current.version();
        }
        Table table = checked.stream()
                .filter(each -> isAbandoned(each, live))
                .min(Comparator.comparing(Table::id))
                .orElse(null);
        if (table == null) {
            return schemaZnode;
        }
        store.replaceSchema(SchemaCodec.encode(TypeChecks.with(current, table, null)), schemaZnode);
        return endAbandoned(schema.refresh(watcher), store.liveFolders(watcher), watcher);
    }

    private boolean isAbandoned(Table table, Set<UUID> live) {
        TypeCheck check = table.columns().history().check();
        return check != null
                && (check.owner().equals(self) ? !running.contains(table.id()) : !live.contains(check.owner()));
    }
}

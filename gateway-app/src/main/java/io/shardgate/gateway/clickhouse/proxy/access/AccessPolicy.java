package io.shardgate.gateway.clickhouse.proxy.access;

import io.shardgate.auth.Credentials;
import io.shardgate.insert.InsertRequest;
import java.util.Optional;

/** How callers relate to ClickHouse's accounts. That depends on whether the gateway has users of its own. */
public interface AccessPolicy {

    /** The account under which the caller's statements run. The gateway never lends its delivery account. */
    Credentials loginOf(Caller caller);

    /** Throws unless the caller may have these rows stored, which the delivery account will do. */
    void checkInsert(Caller caller, InsertRequest insert);

    /** The database of an insert that names none. */
    String defaultDatabase(Caller caller);

    /** The database to ask for where a statement names none, if ClickHouse would not choose the default by itself. */
    Optional<String> imposedDatabase();

    /** Says that grants may have changed. */
    void recheck();
}

package io.shardgate.tcp;

import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** A back end's side of one connection. It runs the queries one at a time, and keeps what SET and USE have changed. */
public interface TcpSession extends AutoCloseable {
    /** Returning ends the answer, and a failure that is thrown becomes the answer's last packet. */
    void run(QueryPacket query, TcpExchange exchange) throws IOException;

    /** Clients read and print the times of columns without a zone in this one. */
    default String timeZone() {
        return "UTC";
    }

    /** The columns of a table that another server has declared, whose defaults the schema here may lack. */
    default Optional<List<DeclaredColumn>> declaredColumns(TableName table) {
        return Optional.empty();
    }

    @Override
    default void close() {}
}

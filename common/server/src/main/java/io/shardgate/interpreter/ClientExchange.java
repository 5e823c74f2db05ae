package io.shardgate.interpreter;

import io.shardgate.insert.InsertRequest;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.Receipt;
import io.shardgate.sql.ast.Statement;
import java.io.IOException;
import java.io.InputStream;

/** What the {@link Interpreter} needs from a client protocol: the request's data, and a place for the results. */
public interface ClientExchange {
    /** Reports a statement that has been parsed and is about to run. */
    default void begin(Statement statement) {}

    /**
     * Runs an {@code INSERT} whose rows the client sends. The caller passes its receipt to {@link #inserted}.
     *
     * @param format the format that the statement names
     * @param data what follows the statement in its script
     */
    Receipt insert(InsertService inserts, InsertRequest request, String format, InputStream data) throws IOException;

    /** Takes the result of a statement that reads. The caller closes its rows afterwards. */
    void result(QueryInterpreter.Result result) throws IOException;

    void inserted(Receipt receipt);

    /** Reports an insert to the client and to the query log. */
    default void inserted(Receipt receipt, Session session) {
        session.tracker().wrote(receipt.rows());
        inserted(receipt);
    }

    /** Reports a {@code SET} or {@code USE} that has succeeded, so that later statements and requests can see its effect. */
    void sessionChanged(Statement statement, Session changed);
}

package io.shardgate.interpreter;

import io.shardgate.insert.InsertBody;
import io.shardgate.insert.Receipt;
import io.shardgate.sql.ast.Statement;
import java.io.IOException;
import java.io.InputStream;

/** What the {@link Interpreter} needs from a client protocol: the request's data, and a place for the results. */
public interface ClientExchange {
    /** Wraps the data that follows an {@code INSERT} with what the protocol knows of it, such as its charset. */
    InsertBody body(InputStream data);

    /** Takes the result of a statement that reads. The caller closes its rows afterwards. */
    void result(QueryInterpreter.Result result) throws IOException;

    void inserted(Receipt receipt);

    /** Reports a {@code SET} or {@code USE} that has succeeded, so that later statements and requests can see its effect. */
    void sessionChanged(Statement statement, Session changed);
}

package io.shardgate.interpreter;

import io.shardgate.insert.InsertBody;
import io.shardgate.insert.Receipt;
import io.shardgate.sql.ast.Statement;
import java.io.IOException;
import java.io.InputStream;

/** The client's side of a script: what it asked for, and where the answers go. */
public interface ClientExchange {
    /** Whether the script may only read, as over {@code GET}. */
    boolean isReadOnly();

    /** The rows that follow an {@code INSERT}. */
    InsertBody body(InputStream data);

    void result(QueryInterpreter.Result result) throws IOException;

    void inserted(Receipt receipt);

    /** A {@code SET} or {@code USE} has succeeded. */
    void sessionChanged(Statement statement);
}

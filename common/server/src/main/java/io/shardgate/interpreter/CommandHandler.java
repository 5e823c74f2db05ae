package io.shardgate.interpreter;

import io.shardgate.sql.ast.Statement;

/** The statements that act on an app's own queues or parts, such as those that begin with {@code SYSTEM}. */
public interface CommandHandler {
    void run(Statement command, Session session);
}

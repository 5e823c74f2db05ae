package io.shardgate.interpreter;

import io.shardgate.sql.ast.Statement;

/** Runs statements that act on queues, parts or replicas, such as {@code OPTIMIZE} and the {@code SYSTEM} commands. */
public interface CommandHandler {
    void run(Statement command, Session session);
}

package io.shardgate.tcp;

import io.shardgate.auth.Credentials;
import io.shardgate.auth.User;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ShardgateException;
import io.shardgate.querylog.ProcessList;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * What the connections share with the rest of the process.
 *
 * @param authenticator returns the user, or throws
 * @param scratch the folder for what is spooled
 * @param failures counts an error that a client is sent
 */
public record TcpServices(
        Function<Credentials, User> authenticator,
        Function<TcpLogin, TcpSession> sessions,
        MemoryBudget memory,
        Path scratch,
        ProcessList processes,
        Consumer<ShardgateException> failures) {}

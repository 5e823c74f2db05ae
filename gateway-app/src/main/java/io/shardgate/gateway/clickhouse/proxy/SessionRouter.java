package io.shardgate.gateway.clickhouse.proxy;

import io.shardgate.client.NoResponseException;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.clickhouse.proxy.access.AccessPolicy;
import io.shardgate.gateway.clickhouse.proxy.upstream.Call;
import io.shardgate.gateway.clickhouse.proxy.upstream.Reply;
import io.shardgate.gateway.clickhouse.proxy.upstream.Servers;
import io.shardgate.http.SessionStore;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a call to the server that has its session. A session gets a server with the first statement that leaves
 * something in it, and until then its statements may run anywhere.
 */
final class SessionRouter {

    private static final Logger LOG = LoggerFactory.getLogger(SessionRouter.class);
    private static final Duration KEEP_ALIVE_WAIT = Duration.ofSeconds(1);

    private final Servers servers;
    private final AccessPolicy access;

    SessionRouter(Servers servers, AccessPolicy access) {
        this.servers = servers;
        this.access = access;
    }

    Reply send(Call call, boolean changesSession, RequestContext context, BooleanSupplier shouldCancel)
            throws NoResponseException {
        RemoteSession.Home home = context.session().home();
        if (home != null) {
            return sendHome(call, home, context, shouldCancel);
        }
        if (!changesSession) {
            return servers.send(call, shouldCancel);
        }
        // If there is no room for another session, that must show before ClickHouse has run the statement.
        context.change(UnaryOperator.identity());
        String id = UUID.randomUUID().toString();
        Reply reply = servers.send(inSession(call, id, context), shouldCancel);
        if (reply.isSuccess()) {
            markUsed(reply.server(), id, context);
        }
        return reply;
    }

    /** The server does not see inserts, and would let a session expire that has only those for a while. */
    void keepAlive(RequestContext context) {
        RemoteSession.Home home = context.session().home();
        if (home == null
                || System.nanoTime() - home.usedAtNanos()
                        < context.sessionTimeout().toNanos() / 2) {
            return;
        }
        markUsed(home.server(), home.id(), context);
        Call call = inSession(Call.of(access.loginOf(context.caller()), "SELECT 1"), home.id(), context)
                .parameter("session_check", "1");
        try (Reply reply = servers.sendTo(home.server(), call, Deadline.after(KEEP_ALIVE_WAIT)::hasPassed)) {
            reply.text();
        } catch (NoResponseException | IOException failure) {
            LOG.debug("A session could not be kept alive. Its next query will say so if it is lost", failure);
        }
    }

    /** A session that is lost fails one statement and then ends, so that its client knows and can begin again. */
    private Reply sendHome(Call call, RemoteSession.Home home, RequestContext context, BooleanSupplier shouldCancel)
            throws NoResponseException {
        inSession(call, home.id(), context).parameter("session_check", "1");
        try {
            Reply reply = servers.sendTo(home.server(), call, shouldCancel);
            if (reply.errorCode() == ErrorCode.SESSION_NOT_FOUND.number()) {
                context.endSession();
            } else {
                markUsed(home.server(), home.id(), context);
            }
            return reply;
        } catch (NoResponseException failure) {
            if (failure.kind() != NoResponseException.Kind.UNREACHABLE) {
                throw failure;
            }
            context.endSession();
            throw ErrorCode.SESSION_NOT_FOUND.exception(
                    "The session has ended, because its server " + home.server() + " cannot be reached. The statement"
                            + " did not run. Send the session's SET and USE again",
                    failure);
        }
    }

    /** The server gets twice the timeout, so that the session outlasts the gaps between calls of {@link #keepAlive}. */
    private static Call inSession(Call call, String id, RequestContext context) {
        long seconds = Math.min(
                SessionStore.MAX_TIMEOUT_SECONDS, 2 * context.sessionTimeout().toSeconds());
        return call.parameter("session_id", id).parameter("session_timeout", Long.toString(seconds));
    }

    private static void markUsed(URI server, String id, RequestContext context) {
        RemoteSession.Home home = new RemoteSession.Home(server, id, System.nanoTime());
        context.change(session -> session.at(home));
    }
}

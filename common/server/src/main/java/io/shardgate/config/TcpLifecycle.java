package io.shardgate.config;

import io.shardgate.error.ErrorCode;
import io.shardgate.tcp.TcpServer;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.web.server.context.WebServerApplicationContext;
import org.springframework.context.SmartLifecycle;

/** Opens the native protocol's port with that of HTTP, if it is configured, and lets its queries end with HTTP's. */
public final class TcpLifecycle implements SmartLifecycle, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TcpLifecycle.class);

    private final @Nullable Opener opener;
    private final boolean isGraceful;
    private volatile @Nullable TcpServer server;
    private volatile boolean isRunning;

    interface Opener {
        TcpServer open() throws IOException;
    }

    /** @param opener null if the protocol is off */
    TcpLifecycle(@Nullable Opener opener, boolean isGraceful) {
        this.opener = opener;
        this.isGraceful = isGraceful;
    }

    /** Empty if the protocol is off, or the process has not started yet. */
    public Optional<TcpServer> server() {
        return Optional.ofNullable(server);
    }

    @Override
    public void start() {
        if (opener == null) {
            return;
        }
        try {
            TcpServer opened = opener.open();
            server = opened;
            isRunning = true;
            LOG.info("The native protocol is at port {}", opened.port());
        } catch (IOException failure) {
            throw ErrorCode.NETWORK_ERROR.exception(
                    "Cannot listen at shardgate.tcp.port: " + failure.getMessage(), failure);
        }
    }

    @Override
    public void stop(Runnable whenDone) {
        isRunning = false;
        if (isGraceful) {
            server().ifPresentOrElse(running -> running.drain(whenDone), whenDone);
        } else {
            close();
            whenDone.run();
        }
    }

    @Override
    public void stop() {
        close();
    }

    @Override
    public void close() {
        isRunning = false;
        server().ifPresent(TcpServer::close);
    }

    @Override
    public boolean isRunning() {
        return isRunning;
    }

    @Override
    public int getPhase() {
        return WebServerApplicationContext.GRACEFUL_SHUTDOWN_PHASE;
    }
}

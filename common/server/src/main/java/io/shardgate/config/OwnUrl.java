package io.shardgate.config;

import io.shardgate.error.ErrorCode;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.autoconfigure.ServerProperties;

/** The URL at which the cluster's other processes reach this one. */
public final class OwnUrl {
    private OwnUrl() {}

    /** Checks the value of a property that gives the URL, and returns it without a closing slash. It may be empty. */
    public static String checked(String property, String url) {
        if (!url.isEmpty() && !url.matches("https?://[^/\\s]+/?")) {
            throw ErrorCode.BAD_ARGUMENTS.exception(property + " must be like http://host:port, not " + url);
        }
        return url.replaceFirst("/$", "");
    }

    /** Returns the configured URL or, if that is empty, the address on which the server listens. */
    public static String of(String configured, ServerProperties server, int port) {
        if (!configured.isEmpty()) {
            return configured;
        }
        try {
            InetAddress address = server.getAddress();
            String host = (address == null || address.isAnyLocalAddress() ? InetAddress.getLocalHost() : address)
                    .getHostAddress();
            return new URI(Ssl.isEnabled(server.getSsl()) ? "https" : "http", null, host, port, null, null, null)
                    .toString();
        } catch (UnknownHostException | URISyntaxException unknown) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "This machine's address is unknown. Set shardgate.gateway.url or shardgate.node.url: "
                            + unknown.getMessage(),
                    unknown);
        }
    }
}

package io.shardgate.config;

import io.shardgate.tcp.TcpServer;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.SslOptions;
import org.springframework.boot.web.server.Ssl;
import org.springframework.boot.web.server.WebServerSslBundle;

/** Gives the native protocol the TLS that {@code server.ssl} gives HTTP: its certificate, its options and its demands. */
final class TcpTls implements TcpServer.Tls {
    private final Ssl ssl;
    private volatile Current current;

    private record Current(SSLSocketFactory sockets, SslOptions options) {
        Current(SslBundle bundle) {
            this(bundle.createSslContext().getSocketFactory(), bundle.getOptions());
        }
    }

    private TcpTls(Ssl ssl, SslBundles bundles) {
        this.ssl = ssl;
        current = new Current(WebServerSslBundle.get(ssl, bundles));
    }

    static TcpServer.Tls of(@Nullable Ssl ssl, SslBundles bundles) {
        if (ssl == null || !ssl.isEnabled()) {
            return TcpServer.Tls.NONE;
        }
        TcpTls tls = new TcpTls(ssl, bundles);
        if (ssl.getBundle() != null && !ssl.getBundle().isEmpty()) {
            bundles.addBundleUpdateHandler(ssl.getBundle(), reloaded -> tls.current = new Current(reloaded));
        }
        return tls;
    }

    @Override
    public Socket secure(Socket accepted) throws IOException {
        Current now = current;
        SSLSocket socket = (SSLSocket) now.sockets().createSocket(accepted, null, /* autoClose= */ true);
        if (now.options().getEnabledProtocols() != null) {
            socket.setEnabledProtocols(now.options().getEnabledProtocols());
        }
        if (now.options().getCiphers() != null) {
            // Tomcat too passes over the suites that this JVM lacks.
            List<String> supported = List.of(socket.getSupportedCipherSuites());
            socket.setEnabledCipherSuites(Stream.of(now.options().getCiphers())
                    .filter(supported::contains)
                    .toArray(String[]::new));
        }
        if (ssl.getClientAuth() == Ssl.ClientAuth.NEED) {
            socket.setNeedClientAuth(true);
        } else if (ssl.getClientAuth() == Ssl.ClientAuth.WANT) {
            socket.setWantClientAuth(true);
        }
        return socket;
    }
}

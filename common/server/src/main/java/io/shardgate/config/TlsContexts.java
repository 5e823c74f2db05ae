package io.shardgate.config;

import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.apache.hc.core5.ssl.SSLContexts;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundles;

/** Makes the TLS contexts of outgoing connections from Spring's SSL bundles. */
public final class TlsContexts {
    private TlsContexts() {}

    /** @param bundle null for the JVM's own trust store */
    public static Supplier<SSLContext> of(SslBundles bundles, @Nullable String bundle) {
        if (bundle == null) {
            return SSLContexts::createSystemDefault;
        }
        // An unknown name fails here, at startup, and not at the first call.
        bundles.getBundle(bundle);
        // The bundle is looked up for each connection, so that a reloaded certificate takes effect.
        return () -> bundles.getBundle(bundle).createSslContext();
    }
}

package io.shardgate.cluster.zookeeper;

import static java.util.Objects.requireNonNull;

import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.function.Supplier;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedTrustManager;
import org.apache.zookeeper.ClientCnxnSocketNetty;
import org.apache.zookeeper.Environment;
import org.apache.zookeeper.client.ZKClientConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes one ZooKeeper client use TLS, and remembers why it has refused a server. */
public final class ZooKeeperTls {
    private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperTls.class);
    private static final String SUPPLIER_CLASS = "zookeeper.ssl.context.supplier.class";

    /**
     * ZooKeeper takes a context only from a class that it instantiates without arguments, and one JVM may have several
     * clients. It reads the class's name just before, on the same thread, which is when this is set.
     */
    private static final ThreadLocal<ZooKeeperTls> CONNECTING = new ThreadLocal<>();

    private final Supplier<KeyManager[]> keys;
    private final Supplier<TrustManager[]> trust;
    private volatile String refusal = "";

    /** Only ZooKeeper's client uses this. */
    public static final class ContextSupplier implements Supplier<SSLContext> {
        @Override
        public SSLContext get() {
            ZooKeeperTls tls = requireNonNull(CONNECTING.get(), "ZooKeeper has not read " + SUPPLIER_CLASS);
            CONNECTING.remove();
            return tls.newContext();
        }
    }

    /** Both are asked for each connection, so that a renewed certificate takes effect. */
    public ZooKeeperTls(Supplier<KeyManager[]> keys, Supplier<TrustManager[]> trust) {
        this.keys = keys;
        this.trust = trust;
    }

    ZKClientConfig clientConfig() {
        ZKClientConfig config = new ZKClientConfig() {
            @Override
            public @Nullable String getProperty(String key) {
                if (key.equals(SUPPLIER_CLASS)) {
                    CONNECTING.set(ZooKeeperTls.this);
                    return ContextSupplier.class.getName();
                }
                return super.getProperty(key);
            }
        };
        config.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
        config.setProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, ClientCnxnSocketNetty.class.getName());
        config.setProperty("zookeeper.ssl.hostnameVerification", "true");
        if (System.getProperty(Environment.JAAS_CONF_KEY) == null) {
            // SASL looks up the name of an IP address even if it has no login, and that name would then be verified.
            config.setProperty(ZKClientConfig.ENABLE_CLIENT_SASL_KEY, "false");
        }
        return config;
    }

    /** Says what is known, or else likely, to keep the client from connecting. */
    String diagnosis() {
        String known = refusal;
        return known.isEmpty()
                ? "If it is running, check that this is its secureClientPort, and that it accepts the client certificate"
                        + " of shardgate.zookeeper.bundle"
                : known;
    }

    private SSLContext newContext() {
        TrustManager[] reporting = Arrays.stream(trust.get())
                .map(each -> each instanceof X509ExtendedTrustManager x509
                        ? new ReportingTrustManager(x509, this::judged)
                        : each)
                .toArray(TrustManager[]::new);
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.get(), reporting, null);
            return context;
        } catch (GeneralSecurityException impossible) {
            throw new IllegalStateException("Every JRE has TLS", impossible);
        }
    }

    private void judged(String host, @Nullable Exception failure) {
        String now = failure == null
                ? ""
                : "The certificate of " + host + " is refused. It must name that host, and come from an authority that"
                        + " shardgate.zookeeper.bundle trusts: " + failure.getMessage();
        if (failure != null && refusal.isEmpty()) {
            LOG.error("ZooKeeper cannot be used. {}", now);
        }
        refusal = now;
    }
}

package io.shardgate.cluster.zookeeper;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** Reports another trust manager's verdicts on servers, which ZooKeeper's client would keep to itself. */
final class ReportingTrustManager extends X509ExtendedTrustManager {
    interface Listener {
        /** @param failure null if the server is trusted */
        void judged(String host, @Nullable Exception failure);
    }

    private final X509ExtendedTrustManager trust;
    private final Listener listener;

    ReportingTrustManager(X509ExtendedTrustManager trust, Listener listener) {
        this.trust = trust;
        this.listener = listener;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        try {
            trust.checkServerTrusted(chain, authType, engine);
        } catch (CertificateException refused) {
            listener.judged(engine.getPeerHost(), refused);
            throw refused;
        }
        listener.judged(engine.getPeerHost(), null);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        trust.checkServerTrusted(chain, authType, socket);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        trust.checkServerTrusted(chain, authType);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        trust.checkClientTrusted(chain, authType, engine);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        trust.checkClientTrusted(chain, authType, socket);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        trust.checkClientTrusted(chain, authType);
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return trust.getAcceptedIssuers();
    }
}

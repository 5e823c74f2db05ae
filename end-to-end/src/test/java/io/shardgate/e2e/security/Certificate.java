package io.shardgate.e2e.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.jks.JksSslStoreBundle;
import org.springframework.boot.ssl.jks.JksSslStoreDetails;

/** A self-signed certificate with its key, which also serves as the trust store. */
record Certificate(Path file) {
    static final String PASSWORD = "key-store-password";

    /** @param name as keytool takes it, such as {@code ip:127.0.0.1} */
    static Certificate create(Path file, String name)
            throws IOException, InterruptedException, GeneralSecurityException {
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=test",
                        "-ext",
                        "san=" + name,
                        "-keystore",
                        file.toString(),
                        "-storepass",
                        PASSWORD)
                .redirectErrorStream(true)
                .start();
        String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
        assertThat(keytool.waitFor()).as(output).isZero();
        KeyStore store = KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
        store.setCertificateEntry("trusted", store.getCertificate("mykey"));
        try (OutputStream out = Files.newOutputStream(file)) {
            store.store(out, PASSWORD.toCharArray());
        }
        return new Certificate(file);
    }

    Map<String, Object> asBundle(String name) {
        String prefix = "spring.ssl.bundle.jks." + name;
        return Map.of(
                prefix + ".keystore.location",
                file.toUri(),
                prefix + ".keystore.password",
                PASSWORD,
                prefix + ".truststore.location",
                file.toUri(),
                prefix + ".truststore.password",
                PASSWORD);
    }

    SSLContext trusted() {
        JksSslStoreDetails store =
                JksSslStoreDetails.forLocation(file.toUri().toString()).withPassword(PASSWORD);
        return SslBundle.of(new JksSslStoreBundle(null, store)).createSslContext();
    }
}

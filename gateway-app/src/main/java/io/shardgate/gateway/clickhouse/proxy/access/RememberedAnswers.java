package io.shardgate.gateway.clickhouse.proxy.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.store.Catalog;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * What ClickHouse last said about each caller, on disk, so that a gateway which restarts during an outage goes on taking
 * their inserts. An answer is filed under a slow, salted hash of the password, which is itself never stored.
 */
public final class RememberedAnswers {

    private static final String SHELF = "clickhouse-access";
    private static final String MAC = "HmacSHA256";
    private static final int ITERATIONS = 20_000;

    private final Catalog catalog;
    private final UUID salt;
    private final Cache<Caller, SecretKeySpec> keys =
            Caffeine.newBuilder().maximumSize(1000).executor(Runnable::run).build();

    /** The place of one answer. Its record is the whole hash and then the answer, or else empty. */
    final class Slot {
        private final byte[] hash;
        private final long number;

        private Slot(byte[] hash) {
            this.hash = hash;
            number = ByteBuffer.wrap(hash).getLong() >>> 1;
        }

        Optional<String> read() {
            return catalog.get(SHELF, number)
                    .filter(stored -> MessageDigest.isEqual(hash, Arrays.copyOf(stored, hash.length)))
                    .map(stored -> new String(stored, hash.length, stored.length - hash.length, UTF_8));
        }

        void write(Optional<String> answer) {
            if (!read().equals(answer)) {
                ByteArrayOutputStream stored = new ByteArrayOutputStream();
                answer.ifPresent(text -> {
                    stored.writeBytes(hash);
                    stored.writeBytes(text.getBytes(UTF_8));
                });
                catalog.putSynced(List.of(new Catalog.Item(SHELF, number, stored.toByteArray())));
            }
        }
    }

    public RememberedAnswers(Catalog catalog, UUID salt) {
        this.catalog = catalog;
        this.salt = salt;
    }

    Slot slot(Caller caller, String subject) {
        try {
            Mac mac = Mac.getInstance(MAC);
            mac.init(keys.get(caller, this::keyOf));
            return new Slot(mac.doFinal(subject.getBytes(UTF_8)));
        } catch (GeneralSecurityException impossible) {
            throw new AssertionError("Every JRE has " + MAC, impossible);
        }
    }

    private SecretKeySpec keyOf(Caller caller) {
        String identity = Stream.concat(Stream.of(caller.credentials().name()), caller.roles().stream())
                .map(SqlPrinter::quoteString)
                .collect(joining(",", salt.toString(), ""));
        // The quotes keep apart the passwords that HMAC would pad to the same key.
        char[] password =
                SqlPrinter.quoteString(caller.credentials().password()).toCharArray();
        try {
            byte[] key = SecretKeyFactory.getInstance("PBKDF2With" + MAC)
                    .generateSecret(new PBEKeySpec(password, identity.getBytes(UTF_8), ITERATIONS, 256))
                    .getEncoded();
            return new SecretKeySpec(key, MAC);
        } catch (GeneralSecurityException impossible) {
            throw new AssertionError("Every JRE has PBKDF2", impossible);
        }
    }
}

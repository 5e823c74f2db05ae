package io.shardgate.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.error.ErrorCode;
import java.security.MessageDigest;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The shared secret with which the cluster's processes authenticate to each other. A process may be given several: it
 * sends the first and accepts any, so that the secret can be rotated without an outage.
 */
public final class ClusterSecret {
    private static final Pattern WELL_FORMED = Pattern.compile("[!-~]{16,256}");

    private final List<String> secrets;

    public ClusterSecret(List<String> secrets) {
        if (!secrets.stream().allMatch(WELL_FORMED.asMatchPredicate())) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "shardgate.security.cluster-secret must have 16 to 256 printable ASCII characters, and no space or comma");
        }
        this.secrets = List.copyOf(secrets);
    }

    public boolean isSet() {
        return !secrets.isEmpty();
    }

    public Optional<String> toSend() {
        return secrets.stream().findFirst();
    }

    /** Throws unless the value is one of the accepted secrets. */
    public void check(@Nullable String given) {
        if (given == null
                || secrets.stream()
                        .noneMatch(secret -> MessageDigest.isEqual(given.getBytes(UTF_8), secret.getBytes(UTF_8)))) {
            throw ErrorCode.AUTHENTICATION_FAILED.exception(
                    "The cluster secret is missing or wrong. Give every process the same shardgate.security.cluster-secret");
        }
    }
}

package io.shardgate.gateway.clickhouse.proxy.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.auth.Credentials;
import java.security.MessageDigest;

/**
 * The account under which rows are stored.
 *
 * @param isChosen whether an operator has named it. Otherwise it is ClickHouse's {@code default}, as any caller's may be.
 */
public record DeliveryAccount(Credentials credentials, boolean isChosen) {

    /**
     * Whether a call under this name would borrow the gateway's rights. An account that was made for the gateway and has
     * no password is guarded only by the address from which it connects, and every caller here has that address.
     */
    boolean wouldBeLentTo(String name) {
        return isChosen && credentials.password().isEmpty() && name.equals(credentials.name());
    }

    /** Whether these credentials show that the caller has this account as their own. */
    boolean isHeldBy(Credentials given) {
        return given.name().equals(credentials.name())
                && !wouldBeLentTo(given.name())
                && MessageDigest.isEqual(
                        given.password().getBytes(UTF_8), credentials.password().getBytes(UTF_8));
    }
}

package io.shardgate.tcp;

import io.shardgate.auth.Credentials;
import io.shardgate.auth.User;
import io.shardgate.format.nativeformat.NativeRevision;
import java.util.function.Function;

/**
 * Who has connected, and what their Hello asked for.
 *
 * @param authenticator finds the caller among Shardgate's own users. Where none are configured, it checks nothing
 * @param database empty if the client named none
 */
public record TcpLogin(
        Function<Credentials, User> authenticator, Credentials credentials, String database, NativeRevision revision) {
    /** Returns the caller with the rights that they have now. It throws once the credentials no longer hold. */
    public User user() {
        return authenticator.apply(credentials);
    }
}

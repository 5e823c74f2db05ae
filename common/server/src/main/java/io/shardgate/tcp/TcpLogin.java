package io.shardgate.tcp;

import io.shardgate.auth.Credentials;
import io.shardgate.auth.User;
import io.shardgate.format.nativeformat.NativeRevision;

/**
 * Who has connected, and what their Hello asked for.
 *
 * @param user the caller among Shardgate's own users. Where none are configured, the credentials are unchecked
 * @param database empty if the client named none
 */
public record TcpLogin(User user, Credentials credentials, String database, NativeRevision revision) {}

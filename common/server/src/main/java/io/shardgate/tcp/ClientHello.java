package io.shardgate.tcp;

import io.shardgate.auth.Credentials;
import io.shardgate.error.ErrorCode;
import io.shardgate.format.nativeformat.NativeRevision;
import io.shardgate.format.nativeformat.NativeRevision.Feature;
import io.shardgate.format.nativeformat.WireInput;
import java.io.IOException;

/** The first packet of a connection. Anyone may send it, so all that it can make the server hold is a few names. */
record ClientHello(String client, NativeRevision revision, String database, Credentials credentials) {
    /** What a ClickHouse server sends as its user when its cluster has a {@code secret}. */
    private static final String INTERSERVER_USER = " INTERSERVER SECRET ";

    static ClientHello read(WireInput in) throws IOException {
        int type = in.readByte();
        if (type != ClientPacket.HELLO) {
            throw ClientPacket.unexpected(type, "Hello");
        }
        // A web page can make a browser send STUN, which starts with a zero too. Its lengths then fall into this name.
        String client = in.readString("the client's name", ClientPacket.MAX_NAME_BYTES);
        if (client.isEmpty() || client.chars().anyMatch(Character::isISOControl)) {
            throw ErrorCode.UNEXPECTED_PACKET_FROM_CLIENT.exception("The Hello does not start with a client's name");
        }
        // The client's major and minor version.
        in.readVarUInt();
        in.readVarUInt();
        NativeRevision revision = NativeRevision.agreedWith(in.readVarUInt());
        if (!revision.has(Feature.CLIENT_INFO)) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "The client's revision of the protocol is too old. Upgrade the client");
        }
        String database = in.readString("the database's name", ClientPacket.MAX_NAME_BYTES);
        String user = in.readString("the user's name", ClientPacket.MAX_NAME_BYTES);
        String password = in.readString("the password", ClientPacket.MAX_NAME_BYTES);
        if (user.equals(INTERSERVER_USER)) {
            throw ErrorCode.AUTHENTICATION_FAILED.exception(
                    "A cluster's <secret> is not supported. Give this replica a <user> and a <password>");
        }
        return new ClientHello(
                client, revision, database, new Credentials(user.isEmpty() ? "default" : user, password));
    }
}

package io.shardgate.protocol;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.util.UUID;

/**
 * What a replica is asked to do about one mutation. Any call may be repeated.
 *
 * @param table the table's ID, so that a rename meanwhile changes nothing
 * @param request the encoded {@link MutationRequest} if the mutation is to begin, or else no bytes
 */
@SuppressWarnings("ArrayRecordComponent") // The record is never compared.
public record MutationCall(Action action, UUID table, long schemaVersion, String id, byte[] request) {
    private static final int VERSION = 1;

    /** The constants' names are sent, so they must not change. */
    public enum Action {
        BEGIN,
        AWAIT,
        KILL,
        /** Reads the table for a value that does not fit the change of type that is under way. It has no ID. */
        CHECK_TYPES
    }

    public MutationCall(Action action, UUID table, long schemaVersion, String id) {
        this(action, table, schemaVersion, id, new byte[0]);
    }

    public static MutationCall decode(byte[] bytes) {
        ByteReader in = new ByteReader("A call about a mutation", bytes);
        in.readVersion(VERSION);
        return new MutationCall(
                in.readEnum(Action.class), in.readUuid(), in.readVarUInt(), in.readString(), in.readBytes());
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);
        out.writeString(action.name());
        out.writeUuid(table);
        out.writeVarUInt(schemaVersion);
        out.writeString(id);
        out.writeBytes(request);
        return out.toBytes();
    }
}

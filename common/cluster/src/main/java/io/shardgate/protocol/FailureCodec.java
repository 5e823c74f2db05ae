package io.shardgate.protocol;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;

/** Encodes a {@link ShardgateException} inside another message or file. */
public final class FailureCodec {
    private FailureCodec() {}

    public static void write(ShardgateException failure, ByteWriter out) {
        out.writeVarUInt(failure.code().number());
        out.writeVarUInt(HttpStatuses.of(failure.kind()));
        out.writeString(failure.message());
    }

    public static ShardgateException read(ByteReader in) {
        ErrorCode code = ErrorCode.of(in.readVarUIntUpTo(Integer.MAX_VALUE));
        int status = in.readVarUIntUpTo(599);
        return code.exception(in.readString()).withKind(HttpStatuses.kindOf(status));
    }
}

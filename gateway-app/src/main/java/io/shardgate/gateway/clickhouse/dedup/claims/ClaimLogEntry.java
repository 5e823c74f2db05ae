package io.shardgate.gateway.clickhouse.dedup.claims;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a table's {@link ClaimLog}: a new claim, or the new status of an earlier one. The layout is:
 *
 * <pre>version:1 crc:4 millis claimId:16 status [claim]</pre>
 *
 * @param claim is present only in the entry that makes it
 */
record ClaimLogEntry(
        Instant time,
        UUID claimId,
        ClaimStatus status,
        @Nullable IdClaim claim) {
    private static final int VERSION = 1;

    byte[] toBytes() {
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);
        out.writeWithChecksum(() -> {
            out.writeVarUInt(time.toEpochMilli());
            out.writeUuid(claimId);
            status.write(out);
            out.writeOptional(claim, given -> given.write(out));
        });
        return out.toBytes();
    }

    static ClaimLogEntry of(byte[] bytes) {
        ByteReader in = new ByteReader("An entry of the log of block IDs", bytes);
        in.readVersion(VERSION);
        in.verifyChecksum();
        return new ClaimLogEntry(
                Instant.ofEpochMilli(in.readVarUInt()),
                in.readUuid(),
                ClaimStatus.read(in),
                in.readOptional(() -> IdClaim.read(in)));
    }
}

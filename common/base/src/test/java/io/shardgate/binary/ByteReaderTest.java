package io.shardgate.binary;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class ByteReaderTest {
    @Test
    void readsTheBytesThatTheWriterLaysOut() {
        ByteWriter out = new ByteWriter(1);
        out.writeInt(-2);
        out.writeVarUInt(300);
        out.writeVarUInt(-1);
        out.writeList(List.of("é", ""), out::writeString);
        out.writeOptional(null, out::writeString);

        assertThat(HexFormat.of().formatHex(out.toBytes()))
                .isEqualTo("feffffff" + "ac02" + "ffffffffffffffffff01" + "0202c3a900" + "00");
        ByteReader in = new ByteReader("The record", out.toBytes());
        assertThat(in.readInt()).isEqualTo(-2);
        assertThat(in.readVarUInt()).isEqualTo(300);
        assertThat(in.readVarUInt()).isEqualTo(-1);
        assertThat(in.readList(in::readString)).containsExactly("é", "");
        assertThat(in.readOptional(in::readString)).isNull();
        assertThat(in.remaining()).isZero();
    }

    @Test
    void aLengthBeyondTheInputIsRefusedBeforeAnythingIsAllocated() {
        byte[] claimsTwoGigabytes = HexFormat.of().parseHex("ffffffff0700");
        ByteReader list = new ByteReader("The record", claimsTwoGigabytes);

        assertThatThrownBy(() -> new ByteReader("The record", claimsTwoGigabytes).readBytes())
                .hasMessage("The record is damaged: it ends early");
        assertThatThrownBy(() -> list.readList(list::readByte))
                .hasMessage("The record is damaged: a count of 2147483647 is out of range");
    }

    @Test
    void theChecksumCatchesEveryFlippedBit() {
        ByteWriter out = new ByteWriter();
        out.writeWithChecksum(() -> out.writeString("rows"));
        new ByteReader("The record", out.toBytes()).verifyChecksum();

        for (int bit = 0; bit < out.size() * Byte.SIZE; bit++) {
            byte[] damaged = out.toBytes();
            damaged[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
            assertThatThrownBy(() -> new ByteReader("The record", damaged).verifyChecksum())
                    .hasMessage("The record is damaged: it fails its checksum");
        }
    }
}

package io.shardgate.node.part;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.block.Block;
import io.shardgate.column.LongColumn;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartStorageTest {
    private static final PartName NAME = new PartName(new UUID(0, 1), "all", 0, 1, 1, 0);
    private static final List<Field> FIELDS = List.of(new Field("id", SimpleType.UINT64));

    @TempDir
    Path root;

    private PartStorage origin;
    private Part part;
    private byte[] content;

    @BeforeEach
    void writeAPart() throws IOException {
        origin = open("origin");
        Block rows = new Block(FIELDS, List.of(new LongColumn(new long[] {1, 2})), 2);
        part = origin.write(NAME, FIELDS, writer -> writer.append(rows), 1);
        content = Files.readAllBytes(origin.folder().pathOf(NAME));
    }

    @Test
    void aPeersCopyCountsOnlyOnceItIsPublished() throws IOException {
        PartStorage peer = open("peer");

        peer.receive(part, out -> out.write(content));
        assertThat(peer.verify(part)).isFalse();

        peer.publishReceived(List.of(part));
        assertThat(peer.verify(part, Instant.MAX)).isTrue();
    }

    @Test
    void aCopyThatWasDamagedOnItsWayLeavesNoPartEvenAfterARestart() throws IOException {
        content[content.length / 2] ^= 1;

        assertThatThrownBy(() -> open("peer").receive(part, out -> out.write(content)))
                .hasMessageContaining("fails its checksum");

        assertThat(open("peer").localParts().has(NAME)).isFalse();
    }

    @Test
    void aPartWhoseFileHasVanishedIsNoLongerHeld() throws IOException {
        Files.delete(origin.folder().pathOf(NAME));

        assertThat(origin.verify(part)).isFalse();
        assertThat(origin.localParts().has(NAME)).isFalse();
    }

    private PartStorage open(String node) throws IOException {
        Path folder = root.resolve(node);
        return new PartStorage(new PartFolder(folder.resolve("parts"), folder.resolve("damaged")), Clock.systemUTC());
    }
}

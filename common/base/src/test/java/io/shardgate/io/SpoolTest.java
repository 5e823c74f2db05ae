package io.shardgate.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpoolTest {
    @TempDir
    Path scratch;

    @Test
    void givesBackWhatWasWrittenFromHeapBuffersAndFile() throws IOException {
        Random random = new Random(1);
        byte[] bytes = new byte[35 << 20];
        random.nextBytes(bytes);
        try (Spool spool = new Spool(scratch)) {
            for (int done = 0; done < bytes.length; ) {
                int count = Math.min(random.nextInt(700_000), bytes.length - done);
                spool.write(bytes, done, count);
                done += count;
            }

            assertThat(Arrays.mismatch(spool.input().readAllBytes(), bytes)).isEqualTo(-1);
            assertThat(Arrays.mismatch(spool.read(5, bytes.length - 9), Arrays.copyOfRange(bytes, 5, bytes.length - 4)))
                    .isEqualTo(-1);
        }
        assertThat(scratch).isEmptyDirectory();
    }

    @Test
    void neverReadsABufferThatItHasGivenBack() throws IOException {
        Spool closed = new Spool(scratch);
        closed.write(new byte[1 << 20]);
        closed.close();

        assertThatThrownBy(() -> closed.read(500_000, 1)).isInstanceOf(ClosedChannelException.class);
    }
}

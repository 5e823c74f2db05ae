package io.shardgate.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DurableFilesTest {
    private static final DurableFiles.Content FAILS_HALFWAY = out -> {
        out.write(new byte[100_000]);
        throw new IOException("No space left");
    };

    @Test
    void aFailedWriteLeavesTheOldFileAndNothingElse(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("file");
        DurableFiles.replace(file, "old".getBytes(UTF_8));

        assertThatThrownBy(() -> DurableFiles.replaceWithoutFolderSync(file, FAILS_HALFWAY))
                .hasMessage("No space left");
        assertThatThrownBy(() -> DurableFiles.createUnsynced(folder.resolve("new"), FAILS_HALFWAY))
                .hasMessage("No space left");

        assertThat(DurableFiles.list(folder)).containsExactly(file);
        assertThat(file).hasContent("old");
    }

    @Test
    void deletingATreeDoesNotFollowLinks(@TempDir Path tree, @TempDir Path elsewhere) throws IOException {
        Path kept = Files.createFile(elsewhere.resolve("kept"));
        Files.createSymbolicLink(tree.resolve("link"), elsewhere);

        DurableFiles.deleteTree(tree);

        assertThat(tree).doesNotExist();
        assertThat(kept).exists();
    }
}

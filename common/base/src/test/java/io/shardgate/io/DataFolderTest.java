package io.shardgate.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFolderTest {
    private static final DataFolder.Owner NODE = new DataFolder.Owner("main", 1, "a");

    @Test
    void reopeningKeepsTheIdAndTheDataAndDeletesWhatACrashLeft(@TempDir Path root) throws IOException {
        UUID id;
        try (DataFolder folder = DataFolder.open(root, NODE)) {
            id = folder.id();
            DurableFiles.createFolder(folder.parts());
            DurableFiles.replace(folder.parts().resolve("part"), "rows".getBytes(UTF_8));
            Files.createFile(folder.parts().resolve("torn" + DurableFiles.TEMPORARY_SUFFIX));
            Files.createFile(folder.scratch().resolve("body.spool"));
        }

        try (DataFolder folder = DataFolder.open(root, NODE)) {
            assertThat(folder.id()).isEqualTo(id);
            assertThat(DurableFiles.list(folder.parts()))
                    .containsExactly(folder.parts().resolve("part"));
            assertThat(folder.scratch()).isEmptyDirectory();
        }
    }

    @Test
    void aFolderThatIsInUseOrBelongsToAnotherProcessIsRefused(@TempDir Path root) throws IOException {
        try (DataFolder folder = DataFolder.open(root, NODE)) {
            assertThatThrownBy(() -> DataFolder.open(folder.root(), NODE))
                    .hasMessageEndingWith("is in use by another process");
        }

        assertThatThrownBy(() -> DataFolder.open(root, DataFolder.Owner.gateway("main")))
                .hasMessageContaining("belongs to replica a of shard 1 in cluster main");
        DataFolder.open(root, NODE).close();
    }

    @Test
    void aFolderOfOtherFilesIsRefusedAndLeftAlone(@TempDir Path root) throws IOException {
        Path notes = Files.createFile(root.resolve("notes.txt"));

        assertThatThrownBy(() -> DataFolder.open(root, NODE)).hasMessageEndingWith("Choose an empty folder");
        assertThat(DurableFiles.list(root)).containsExactly(notes);
    }
}

package io.shardgate.local.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.backup.BackupFile;
import io.shardgate.backup.BackupManifest;
import io.shardgate.backup.StoreSnapshot;
import io.shardgate.binary.Crc32c;
import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.InternalReplication;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import io.shardgate.schema.DatabaseCopy;
import io.shardgate.schema.Schema;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BackupFolderTest {
    private static final UUID TABLE = new UUID(1, 1);

    @TempDir
    Path root;

    @Test
    void theLastBackupStaysWholeUntilTheNextIsCommitted() throws IOException {
        BackupManifest first = manifestOf("kept", "merged");
        BackupManifest second = manifestOf("kept", "new");
        try (BackupFolder folder = BackupFolder.forWriting(root)) {
            storeAll(first, folder);
            folder.commit(first);
            Path note = Files.writeString(
                    root.resolve("data").resolve(TABLE.toString()).resolve("note.txt"), "mine");

            assertThatThrownBy(() -> folder.store(fileOf("new"), contentOf("ne")))
                    .hasMessageContaining("should have 3 bytes");
            assertThat(folder.hasIntact(fileOf("new"))).isFalse();
            storeAll(second, folder);
            assertThat(folder.manifest()).contains(first);
            assertThat(folder.hasIntact(fileOf("merged"))).isTrue();

            folder.commit(second);
            assertThat(folder.manifest()).contains(second);
            assertThat(DurableFiles.list(note.getParent()))
                    .containsExactly(folder.pathOf(fileOf("kept")), folder.pathOf(fileOf("new")), note);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"../../outside", "/outside", "a/b", "..", ""})
    void aNameInTheManifestCannotLeadOutOfTheFolder(String name) throws IOException {
        writeManifest(text -> text.replace("\"kept\"", "\"" + name + "\""));

        assertThatThrownBy(this::readManifest).hasMessageContaining("No file of a backup can have the name");
    }

    @Test
    void aLinkCannotLeadOutOfTheFolder(@TempDir Path outside) throws IOException {
        Files.createSymbolicLink(Files.createDirectory(root.resolve("data")).resolve(TABLE.toString()), outside);
        Files.createFile(root.resolve("lock"));
        Path other = Files.writeString(outside.resolve("other.parquet"), "theirs");

        try (BackupFolder folder = BackupFolder.forWriting(root)) {
            assertThatThrownBy(() -> storeAll(manifestOf("kept"), folder)).hasMessageContaining("is a symbolic link");
            folder.retain(List.of());
        }
        assertThat(DurableFiles.list(outside)).containsExactly(other);
    }

    @Test
    void aDamagedManifestOrOneOfALaterReleaseIsRefused() throws IOException {
        writeManifest(text -> text.replace("\"format\":1", "\"format\":2"));
        assertThatThrownBy(this::readManifest)
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        failure -> assertThat(failure.code()).isEqualTo(ErrorCode.UNKNOWN_FORMAT_VERSION));

        writeManifest(text -> text);
        byte[] bytes = Files.readAllBytes(root.resolve("manifest.json.gz"));
        bytes[bytes.length - 6] ^= 1;
        Files.write(root.resolve("manifest.json.gz"), bytes);
        assertThatThrownBy(this::readManifest).hasMessageContaining("is damaged");
    }

    @Test
    void aFolderWithOtherFilesOrOneThatIsInUseIsRefused() throws IOException {
        try (BackupFolder ignored = BackupFolder.forWriting(root.resolve("backup"))) {
            assertThatThrownBy(() -> BackupFolder.forReading(root.resolve("backup")))
                    .hasMessageContaining("Another backup or restore");
        }
        assertThatThrownBy(() -> BackupFolder.forWriting(root)).hasMessageContaining("neither empty nor a backup");
    }

    private void readManifest() throws IOException {
        try (BackupFolder folder = BackupFolder.forReading(root)) {
            folder.manifest();
        }
    }

    private void writeManifest(UnaryOperator<String> edit) throws IOException {
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(root.resolve("manifest.json.gz")))) {
            out.write(edit.apply(new String(manifestOf("kept").encode(), UTF_8)).getBytes(UTF_8));
        }
    }

    private static void storeAll(BackupManifest manifest, BackupFolder folder) throws IOException {
        for (BackupFile file : manifest.files()) {
            folder.store(file, contentOf(file.name()));
        }
    }

    /** Each file's content is its name. */
    private static BackupManifest manifestOf(String... names) {
        StoreSnapshot store = new StoreSnapshot(
                1,
                "a",
                true,
                0,
                0,
                0,
                Stream.of(names).map(BackupFolderTest::fileOf).toList(),
                Map.of());
        return new BackupManifest(
                new UUID(0, 1),
                new UUID(0, 2),
                Instant.EPOCH,
                DatabaseCopy.of(Schema.INITIAL.upgraded(), "default"),
                ShardRouting.of(new ClusterDefinition(1, List.of(1), InternalReplication.AUTO)),
                List.of(store),
                List.of(),
                List.of(),
                null);
    }

    private static BackupFile fileOf(String name) {
        return new BackupFile(
                BackupFile.Kind.PART,
                TABLE,
                name,
                name.length(),
                BackupFile.checksumText(Crc32c.of(name.getBytes(UTF_8))),
                1,
                "");
    }

    private static InputStream contentOf(String text) {
        return new ByteArrayInputStream(text.getBytes(UTF_8));
    }
}

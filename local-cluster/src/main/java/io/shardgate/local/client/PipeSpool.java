package io.shardgate.local.client;

import io.shardgate.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/** A load reads its files twice, so it keeps what comes through a pipe in a temporary file. */
final class PipeSpool implements AutoCloseable {
    static final Path STANDARD_INPUT = Path.of("-");

    private final InputStream standardInput;
    private final List<FileChannel> copies = new ArrayList<>();

    PipeSpool(InputStream standardInput) {
        this.standardInput = standardInput;
    }

    static boolean isPipe(Path path) {
        if (path.equals(STANDARD_INPUT)) {
            return true;
        } else if (!Files.exists(path) || Files.isDirectory(path)) {
            throw ErrorCode.BAD_ARGUMENTS.exception(path + (Files.exists(path) ? " is a folder" : " does not exist"));
        }
        return !Files.isRegularFile(path);
    }

    FileChannel copy(Path pipe) throws IOException {
        try (InputStream source = pipe.equals(STANDARD_INPUT) ? standardInput : Files.newInputStream(pipe)) {
            return copy(source);
        }
    }

    /** The copy is open until this is closed. On Unix it has no name meanwhile, so even a kill leaves nothing behind. */
    FileChannel copy(InputStream source) throws IOException {
        FileChannel copy = FileChannel.open(
                Files.createTempFile("shardgate-load-", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
        copies.add(copy);
        source.transferTo(Channels.newOutputStream(copy));
        return copy;
    }

    @Override
    public void close() throws IOException {
        for (FileChannel copy : copies) {
            copy.close();
        }
    }
}

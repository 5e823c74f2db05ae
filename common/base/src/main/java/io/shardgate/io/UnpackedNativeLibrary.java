package io.shardgate.io;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the large temporary file into which a JNI library has unpacked its native code, which would otherwise stay
 * behind whenever the process is killed. On Linux, {@code /proc/self/maps} names the file, and a loaded library keeps
 * working after its file is deleted.
 */
public final class UnpackedNativeLibrary {
    private static final Logger LOG = LoggerFactory.getLogger(UnpackedNativeLibrary.class);

    private UnpackedNativeLibrary() {}

    /** @param name the part of the file's name before its random number */
    public static void delete(String name) {
        Pattern unpacked = Pattern.compile("/.*/" + name + "[0-9]+\\.so$");
        Path mappings = Path.of("/proc/self/maps");
        try {
            for (String mapping : Files.exists(mappings) ? Files.readAllLines(mappings) : List.<String>of()) {
                Matcher library = unpacked.matcher(mapping);
                if (library.find()) {
                    Files.deleteIfExists(Path.of(library.group()));
                }
            }
        } catch (IOException failure) {
            LOG.debug("The unpacked {} stays until the process exits", name, failure);
        }
    }
}

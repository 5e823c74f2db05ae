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
 * A driver unpacks its native library to a large temporary file that only a clean exit removes. Linux tells which file
 * that is, and keeps a loaded library alive without its name.
 */
public final class UnpackedNativeLibrary {
    private static final Logger LOG = LoggerFactory.getLogger(UnpackedNativeLibrary.class);

    private UnpackedNativeLibrary() {}

    /** @param name what comes before the random number in the file's name */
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

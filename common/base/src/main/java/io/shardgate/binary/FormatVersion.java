package io.shardgate.binary;

import io.shardgate.error.ErrorCode;

/**
 * Checks format versions. Every stored and wire format starts with its version, so that a release refuses data from a
 * newer one and does not misread or overwrite it.
 */
public final class FormatVersion {
    /** The newest cluster-wide format. A cluster starts to use it once every process supports it. */
    public static final int LATEST = 2;

    private FormatVersion() {}

    /** Refuses a version that is not between 1 and the newest that is known. */
    public static void check(String subject, int found, int known) {
        if (found < 1 || found > known) {
            throw ErrorCode.UNKNOWN_FORMAT_VERSION.exception(
                    subject + " has format version " + found + ", and this release reads up to version " + known
                            + ". Use the release that wrote it, or a newer one");
        }
    }
}

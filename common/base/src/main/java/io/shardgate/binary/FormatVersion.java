package io.shardgate.binary;

import io.shardgate.error.ErrorCode;

/** Every stored and wire format starts with its version, and one from a newer release is never touched. */
public final class FormatVersion {
    /** The newest format of a cluster as a whole. It begins once every process knows it. */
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

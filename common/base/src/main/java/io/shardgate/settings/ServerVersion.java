package io.shardgate.settings;

/** What a server tells clients about itself. They choose their features by the version, so it is ClickHouse's. */
public final class ServerVersion {
    public static final String DISPLAY_NAME = "shardgate";
    public static final int MAJOR = 26;
    public static final int MINOR = 7;
    public static final int PATCH = 1;
    public static final String TEXT = MAJOR + "." + MINOR + "." + PATCH + ".1";

    /** The latest revision of the native protocol that is spoken. Later ones bring sparse columns and chunked packets. */
    public static final int REVISION = 54460;

    private ServerVersion() {}
}

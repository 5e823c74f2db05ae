package io.shardgate.format;

/** What a format promises above its rows. */
public enum HeaderKind {
    NONE,
    NAMES,
    NAMES_AND_TYPES
}

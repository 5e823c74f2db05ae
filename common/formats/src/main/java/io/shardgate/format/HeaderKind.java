package io.shardgate.format;

/** The header lines that a format's name declares: none, {@code WithNames} or {@code WithNamesAndTypes}. */
public enum HeaderKind {
    NONE,
    NAMES,
    NAMES_AND_TYPES
}

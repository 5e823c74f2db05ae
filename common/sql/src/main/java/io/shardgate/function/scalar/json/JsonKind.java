package io.shardgate.function.scalar.json;

/** The kinds of JSON value, with the names and numbers that {@code JSONType} gives them. */
enum JsonKind {
    NULL("Null", 0),
    STRING("String", '"'),
    ARRAY("Array", '['),
    BOOL("Bool", 'b'),
    DOUBLE("Double", 'd'),
    INT64("Int64", 'i'),

    /** An integer that is too large for Int64. */
    UINT64("UInt64", 'u'),
    OBJECT("Object", '{');

    final String label;
    final int number;

    JsonKind(String label, int number) {
        this.label = label;
        this.number = number;
    }

    boolean isInteger() {
        return this == INT64 || this == UINT64;
    }

    boolean isContainer() {
        return this == ARRAY || this == OBJECT;
    }
}

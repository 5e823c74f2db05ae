package io.shardgate.text;

/** Escapes arbitrary bytes in the way that one text format requires. */
@FunctionalInterface
public interface Escaper {
    void escape(byte[] text, int from, int to, TextBuffer into);
}

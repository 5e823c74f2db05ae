package io.shardgate.text;

/** One format's way of writing arbitrary bytes. */
@FunctionalInterface
public interface Escaper {
    void escape(byte[] text, int from, int to, TextBuffer into);
}

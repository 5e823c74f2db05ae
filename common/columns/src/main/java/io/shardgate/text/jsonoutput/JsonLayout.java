package io.shardgate.text.jsonoutput;

/**
 * The white space inside the arrays and objects at one level of a JSON value.
 *
 * @param tabs the indentation of the line on which the value starts, or -1 if the value is written on that one line
 */
public record JsonLayout(int tabs) {
    public static final JsonLayout COMPACT = new JsonLayout(-1);

    boolean isCompact() {
        return tabs < 0;
    }

    /** The layout of the values inside this one. */
    JsonLayout inner() {
        return isCompact() ? this : new JsonLayout(tabs + 1);
    }

    String open(char bracket) {
        return bracket + inner().newLine();
    }

    String separator() {
        return "," + inner().newLine();
    }

    String colon() {
        return isCompact() ? ":" : ": ";
    }

    String close(char bracket) {
        return newLine() + bracket;
    }

    private String newLine() {
        return isCompact() ? "" : "\n" + "\t".repeat(tabs);
    }
}

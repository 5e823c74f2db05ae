package io.shardgate.gateway.clickhouse.proxy.scan;

import java.util.Locale;
import java.util.Set;

/** @param text a name without its quotes, or a symbol. It is empty for the other types. */
record Token(Type type, String text) {

    static final Token END = new Token(Type.END, "");
    static final Token LITERAL = new Token(Type.LITERAL, "");

    enum Type {
        WORD,
        QUOTED_NAME,
        LITERAL,
        SYMBOL,
        END
    }

    /** Whether this is the given symbol, or the given keyword in any letter case. */
    boolean is(String keyword) {
        return type != Type.QUOTED_NAME && text.equalsIgnoreCase(keyword);
    }

    /** @param keywords in upper case */
    boolean isAnyOf(Set<String> keywords) {
        return type != Type.QUOTED_NAME && keywords.contains(text.toUpperCase(Locale.ROOT));
    }

    boolean isName() {
        return type == Type.WORD || type == Type.QUOTED_NAME;
    }

    boolean isEnd() {
        return type == Type.END;
    }

    /** How this token changes the depth of brackets. */
    int nesting() {
        return type != Type.SYMBOL ? 0 : "([{".contains(text) ? 1 : ")]}".contains(text) ? -1 : 0;
    }
}

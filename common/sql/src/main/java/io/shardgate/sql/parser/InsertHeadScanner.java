package io.shardgate.sql.parser;

import java.util.Locale;

/**
 * A state machine over a statement's words that finds where the head of an INSERT ends and its data begins. The end
 * must be known before the parser runs, since the data is not SQL and may be of any size.
 */
final class InsertHeadScanner {
    private enum State {
        START,
        BEFORE_INTO,
        AFTER_INTO,
        /** The next word is a name or a value, even if it is spelled like a keyword. */
        BEFORE_NAME,
        BETWEEN_CLAUSES,
        AFTER_FORMAT,
        COMPLETE,
        /** The statement is not an insert, or its rows come from a query. */
        NO_DATA
    }

    private State state = State.START;
    private int brackets;

    boolean isComplete() {
        return state == State.COMPLETE;
    }

    boolean isPossible() {
        return state != State.NO_DATA;
    }

    /** Takes the next word: a bare word in any letter case, or an empty string for quoted text. */
    void word(String word) {
        if (brackets > 0) {
            return;
        }
        state = switch (state) {
            case START -> word.equalsIgnoreCase("INSERT") ? State.BEFORE_INTO : State.NO_DATA;
            case BEFORE_INTO -> State.AFTER_INTO;
            case AFTER_INTO -> word.equalsIgnoreCase("TABLE") ? State.BEFORE_NAME : State.BETWEEN_CLAUSES;
            case BEFORE_NAME -> State.BETWEEN_CLAUSES;
            case BETWEEN_CLAUSES -> clause(word.toUpperCase(Locale.ROOT));
            case AFTER_FORMAT -> State.COMPLETE;
            case COMPLETE, NO_DATA -> state;
        };
    }

    void symbol(int symbol) {
        if (symbol == '(' || symbol == '{') {
            brackets++;
        } else if (symbol == ')' || symbol == '}') {
            brackets--;
        }
        if (symbol == '}') {
            word("");
        } else if (brackets == 0
                && state == State.BETWEEN_CLAUSES
                && (symbol == '.' || symbol == ',' || symbol == '=')) {
            state = State.BEFORE_NAME;
        }
    }

    private static State clause(String keyword) {
        return switch (keyword) {
            case "VALUES" -> State.COMPLETE;
            case "FORMAT" -> State.AFTER_FORMAT;
            case "SETTINGS" -> State.BEFORE_NAME;
            case "SELECT", "WITH" -> State.NO_DATA;
            default -> State.BETWEEN_CLAUSES;
        };
    }
}

package io.shardgate.sql.ast;

/** What a table's column list declares besides columns. Each kind has its own names. */
public sealed interface TableElement {
    /** The kinds, in the order in which a CREATE statement lists them. */
    enum Kind {
        INDEX,
        CONSTRAINT,
        PROJECTION
    }

    Kind kind();

    String name();

    /**
     * A skip index. It is kept and has no effect.
     *
     * @param type the text after {@code TYPE}, with the granularity
     */
    record Index(String name, Expression expression, String type) implements TableElement {
        @Override
        public Kind kind() {
            return Kind.INDEX;
        }
    }

    /** A {@code CHECK} constraint, or else an {@code ASSUME} constraint, which has no effect. */
    record Constraint(String name, Expression condition, boolean isChecked) implements TableElement {
        @Override
        public Kind kind() {
            return Kind.CONSTRAINT;
        }
    }

    /**
     * A projection. It is kept and has no effect.
     *
     * @param text all that follows its name
     */
    record Projection(String name, String text) implements TableElement {
        @Override
        public Kind kind() {
            return Kind.PROJECTION;
        }
    }
}

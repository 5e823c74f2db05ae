package io.shardgate.simulation.model;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What an operation does to one row. */
public sealed interface Effect
        permits Effect.Mutation, Effect.OnPartition, Effect.Exchange, Effect.Truncate, Effect.SetTtl, Observation {
    /** The states that the row may have afterwards. There is none if the operation cannot have happened here. */
    List<RowState> apply(Row row, RowState before, Operation operation);

    /** Whether the operation first waits for the rows that are queued for this table. */
    boolean drains(ModelTable target);

    /** Whether the operation may add, change or remove a copy of the row. */
    boolean touches(Row row);

    /** Whether a try that comes after the operation may store the row again. */
    default boolean clearsBlockId(Row row) {
        return false;
    }

    /** The condition {@code id % divisor = remainder}. */
    record Condition(int divisor, int remainder) {
        boolean matches(Row row) {
            return row.id() % divisor == remainder;
        }

        @Override
        public String toString() {
            return "id % " + divisor + " = " + remainder;
        }
    }

    /** Covers a table's detached partitions too, and leaves its block IDs alone. */
    sealed interface Mutation extends Effect {
        ModelTable table();

        Condition condition();

        List<RowState> mutate(Row row, RowState before);

        @Override
        default List<RowState> apply(Row row, RowState before, Operation operation) {
            if (!touches(row)) {
                return List.of(before);
            }
            List<RowState> states = new ArrayList<>(mutate(row, before));
            for (List<Copy> spared : before.copiesThatMayPostdate(operation, copy -> copy.table() == table())) {
                mutate(row, before.minus(spared)).forEach(rest -> states.add(rest.plus(spared)));
            }
            return states;
        }

        @Override
        default boolean drains(ModelTable target) {
            return table() == target;
        }

        @Override
        default boolean touches(Row row) {
            return condition().matches(row);
        }
    }

    record Delete(ModelTable table, Condition condition) implements Mutation {
        @Override
        public List<RowState> mutate(Row row, RowState before) {
            return List.of(before.without(copy -> copy.table() == table));
        }
    }

    /** Adds to the amount, so that it shows if it is applied twice. It fails on the rows that meet {@code failing}. */
    record Update(ModelTable table, Condition condition, long increment, Condition failing) implements Mutation {
        @Override
        public List<RowState> mutate(Row row, RowState before) {
            RowState after = before.replacing(
                    copy -> copy.table() == table,
                    copy -> Stream.of(new Copy(table, copy.isDetached(), copy.amount() + increment)));
            return failing != null && failing.matches(row) && !after.equals(before) ? List.of() : List.of(after);
        }
    }

    /** A statement on one partition of a table. The other table is where its rows come from or go to. */
    record OnPartition(Kind kind, ModelTable table, int partition) implements Effect {
        public enum Kind {
            ATTACH_FROM,
            REPLACE,
            MOVE,
            DETACH,
            ATTACH
        }

        @Override
        public List<RowState> apply(Row row, RowState before, Operation operation) {
            if (!touches(row)) {
                boolean matters = row.hasToken()
                        && row.tries().size() > 1
                        && row.partitionsOfInsert().contains(partition);
                return List.of(matters && clearsBlockIds() ? before.partlyForgotten() : before);
            }
            List<RowState> states = new ArrayList<>(List.of(applied(before)));
            for (List<Copy> spared : before.copiesThatMayPostdate(
                    operation, copy -> mayBring(row, copy.table().other()) && !copy.isDetached())) {
                RowState rest = applied(before.minus(spared)).plus(spared);
                // A move leaves such a row its block ID.
                states.add(kind == Kind.MOVE ? before.withCopies(rest.copies()) : rest);
            }
            return states.stream()
                    .map(after -> after.copies().equals(before.copies()) ? after : after.placedBy(operation))
                    .toList();
        }

        private RowState cleared(RowState before) {
            return before.without(copy -> copy.isActiveIn(table)).forgottenBy(table);
        }

        private RowState applied(RowState before) {
            ModelTable other = table.other();
            return switch (kind) {
                case ATTACH_FROM -> copied(before);
                case REPLACE -> copied(cleared(before));
                case MOVE ->
                    before.replacing(copy -> copy.isActiveIn(table), copy -> Stream.of(copy.in(other)))
                            .forgottenBy(table);
                case DETACH ->
                    before.replacing(copy -> copy.isActiveIn(table), copy -> Stream.of(copy.detached()))
                            .forgottenBy(table);
                case ATTACH -> before.replacing(copy -> copy.table() == table, copy -> Stream.of(copy.in(table)));
            };
        }

        @Override
        public boolean drains(ModelTable target) {
            return switch (kind) {
                case ATTACH_FROM, REPLACE, MOVE -> true;
                case DETACH -> table == target;
                case ATTACH -> false;
            };
        }

        @Override
        public boolean touches(Row row) {
            return row.partition() == partition;
        }

        @Override
        public boolean clearsBlockId(Row row) {
            return touches(row) && clearsBlockIds();
        }

        private boolean clearsBlockIds() {
            return kind != Kind.ATTACH_FROM && kind != Kind.ATTACH;
        }

        boolean mayBring(Row row, ModelTable into) {
            return touches(row)
                    && switch (kind) {
                        case ATTACH_FROM, REPLACE -> into == table;
                        case MOVE -> into != table;
                        case DETACH, ATTACH -> false;
                    };
        }

        private RowState copied(RowState before) {
            return before.replacing(copy -> copy.isActiveIn(table.other()), copy -> Stream.of(copy, copy.in(table)));
        }
    }

    /** The tables swap their names, and keep their rows and block IDs. Later tries go to the other table. */
    record Exchange() implements Effect {
        @Override
        public List<RowState> apply(Row row, RowState before, Operation operation) {
            return List.of(before);
        }

        @Override
        public boolean drains(ModelTable target) {
            return true;
        }

        @Override
        public boolean touches(Row row) {
            return true;
        }

        @Override
        public boolean clearsBlockId(Row row) {
            return true;
        }
    }

    /** Empties the table to which inserts go, and its view. Detached partitions stay. */
    record Truncate(ModelTable table, long schemaVersion) implements Effect {
        @Override
        public List<RowState> apply(Row row, RowState before, Operation operation) {
            return List.of(before.truncated(table, schemaVersion));
        }

        @Override
        public boolean drains(ModelTable target) {
            return false;
        }

        @Override
        public boolean touches(Row row) {
            return true;
        }
    }

    /** Gives a table its TTL or takes that away. Expired rows go at any time, or at once if it is materialized, and then from the detached partitions too. */
    record SetTtl(ModelTable table, boolean hasTtl, boolean isMaterialized) implements Effect {
        @Override
        public List<RowState> apply(Row row, RowState before, Operation operation) {
            RowState after = before.withTtl(table, hasTtl);
            return List.of(
                    isMaterialized && row.expiry() < operation.time().begin()
                            ? after.without(copy -> copy.table() == table)
                            : after);
        }

        @Override
        public boolean drains(ModelTable target) {
            return false;
        }

        @Override
        public boolean touches(Row row) {
            return false;
        }
    }
}

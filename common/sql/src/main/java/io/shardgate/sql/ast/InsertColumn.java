package io.shardgate.sql.ast;

import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** An item of an insert's column list. */
public sealed interface InsertColumn {
    /** The names that the item stands for, given those that {@code *} does. */
    Stream<String> names(Supplier<List<String>> all);

    record Named(String name) implements InsertColumn {
        @Override
        public Stream<String> names(Supplier<List<String>> all) {
            return Stream.of(name);
        }
    }

    /** {@code *} or {@code * EXCEPT (…)}. As in ClickHouse, it is no error to except a column that does not exist. */
    record All(Set<String> except) implements InsertColumn {
        @Override
        public Stream<String> names(Supplier<List<String>> all) {
            return all.get().stream().filter(name -> !except.contains(name));
        }
    }
}

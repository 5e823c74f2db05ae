package io.shardgate.interpreter;

import io.shardgate.auth.User;
import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.Field;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A table of the database {@code system}. Its rows are computed each time that it is read, for the user who reads it. A
 * user who is limited to some tables gets no rows, unless the table says which are that user's to see.
 *
 * @param availableRows the rows without those of processes that do not answer, for {@code skip_unavailable_shards}
 */
public record SystemTable(
        String name, List<Field> fields, Function<User, Block> rows, Function<User, Block> availableRows) {
    public SystemTable(String name, List<Field> fields, Function<User, Block> rows) {
        this(name, fields, rows, rows);
    }

    public static <T> Builder<T> of(String name, Supplier<? extends Collection<T>> items) {
        return new Builder<>(name, user -> items.get());
    }

    /** Starts a table whose items are already only those that the user may see. */
    public static <T> Builder<T> perUser(String name, Function<User, ? extends Collection<T>> items) {
        return new Builder<T>(name, items).visibleToAll();
    }

    TableName fullName() {
        return new TableName(Schema.SYSTEM_DATABASE, name);
    }

    List<ColumnDefinition> columns() {
        return fields.stream().map(ColumnDefinition::of).toList();
    }

    /** Defines a table column by column. The table has one row for each item. */
    public static final class Builder<T> {
        private final String name;
        private final Function<User, ? extends Collection<T>> items;
        private final List<Field> fields = new ArrayList<>();
        private final List<BiConsumer<T, Column>> writers = new ArrayList<>();

        private @Nullable BiPredicate<User, T> isVisible;

        private Builder(String name, Function<User, ? extends Collection<T>> items) {
            this.name = name;
            this.items = items;
        }

        /** Says which rows a user who is limited to some tables sees. Other users see all. */
        public Builder<T> visibleIf(BiPredicate<User, T> rule) {
            isVisible = rule;
            return this;
        }

        /** Says that the rows tell nothing of any table. */
        public Builder<T> visibleToAll() {
            return visibleIf((user, item) -> true);
        }

        public Builder<T> text(String column, Function<T, String> value) {
            return column(column, SimpleType.STRING, (item, into) -> ((BytesColumn) into).append(value.apply(item)));
        }

        public Builder<T> optionalText(String column, Function<T, Optional<String>> value) {
            DataType type = new NullableType(SimpleType.STRING);
            return column(
                    column,
                    type,
                    (item, into) -> value.apply(item)
                            .ifPresentOrElse(
                                    ((BytesColumn) ((NullableColumn) into).values())::append,
                                    () -> type.appendDefault(into)));
        }

        public Builder<T> number(String column, ToLongFunction<T> value) {
            return number(column, SimpleType.UINT64, value);
        }

        public Builder<T> number(String column, DataType type, ToLongFunction<T> value) {
            return column(column, type, (item, into) -> ((LongColumn) into).append(value.applyAsLong(item)));
        }

        public Builder<T> flag(String column, Predicate<T> value) {
            return number(column, SimpleType.UINT8, item -> value.test(item) ? 1 : 0);
        }

        public Builder<T> time(String column, Function<T, Instant> value) {
            return number(column, DateTimeType.UTC, item -> value.apply(item).getEpochSecond());
        }

        public Builder<T> texts(String column, Function<T, List<String>> values) {
            return column(column, new ArrayType(SimpleType.STRING), (item, into) -> {
                ListColumn arrays = (ListColumn) into;
                values.apply(item).forEach(((BytesColumn) arrays.child(0))::append);
                arrays.endRow();
            });
        }

        /** Adds a column that ClickHouse has, and that always has its type's default here. */
        public Builder<T> empty(String column, DataType type) {
            return column(column, type, (item, into) -> type.appendDefault(into));
        }

        public Builder<T> uuid(String column, Function<T, UUID> value) {
            return column(column, SimpleType.UUID, (item, into) -> {
                UUID id = value.apply(item);
                byte[] bytes = ByteBuffer.allocate(2 * Long.BYTES)
                        .putLong(id.getMostSignificantBits())
                        .putLong(id.getLeastSignificantBits())
                        .array();
                ((BytesColumn) into).append(bytes, 0, bytes.length);
            });
        }

        /** Adds the columns {@code database} and {@code table}. Unless another rule is given, a row is as visible as its table. */
        public Builder<T> table(Function<T, TableName> value) {
            if (isVisible == null) {
                isVisible = (user, item) -> user.sees(value.apply(item));
            }
            return text("database", item -> value.apply(item).database())
                    .text("table", item -> value.apply(item).table());
        }

        public SystemTable build() {
            return new SystemTable(name, List.copyOf(fields), user -> {
                List<Column> columns = Block.newColumns(fields);
                Collection<T> all = visibleItems(user);
                for (int i = 0; i < columns.size(); i++) {
                    for (T item : all) {
                        writers.get(i).accept(item, columns.get(i));
                    }
                }
                return new Block(fields, columns, all.size());
            });
        }

        private Collection<T> visibleItems(User user) {
            BiPredicate<User, T> rule = isVisible;
            if (!user.isLimited()) {
                return items.apply(user);
            }
            return rule == null
                    ? List.of()
                    : items.apply(user).stream()
                            .filter(item -> rule.test(user, item))
                            .toList();
        }

        /** Adds a column of any type. The writer appends one item's value. */
        public Builder<T> column(String column, DataType type, BiConsumer<T, Column> writer) {
            fields.add(new Field(column, type));
            writers.add(writer);
            return this;
        }
    }
}

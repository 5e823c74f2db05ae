package io.shardgate.gateway.clickhouse.catalog;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardgate.error.ShardgateException;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;

/** Parses the names of types as a server prints them. */
public final class ServerTypes {
    private static final Cache<Key, Optional<DataType>> PARSED =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();

    private record Key(String text, ZoneId zone) {}

    private ServerTypes() {}

    /** Gives each time without a zone the server's. It is empty for a type that the gateway cannot pass on. */
    public static Optional<DataType> parse(String text, ZoneId serverZone) {
        return requireNonNull(PARSED.get(new Key(text, serverZone), ServerTypes::parse));
    }

    private static Optional<DataType> parse(Key key) {
        try {
            DataType type = SqlParser.type(withZone(valueTypeOf(key.text()), key.zone()));
            // Our states of aggregates are not in ClickHouse's form.
            return Optional.of(type)
                    .filter(known -> known.leaves()
                            .noneMatch(leaf -> leaf instanceof AggregateFunctionType || leaf == SimpleType.NOTHING));
        } catch (ShardgateException unknown) {
            return Optional.empty();
        }
    }

    /** A SimpleAggregateFunction holds plain values, so its function need not be one that the gateway has. */
    private static String valueTypeOf(String type) {
        List<SqlText> arguments = SqlText.of(type).firstList();
        return type.startsWith("SimpleAggregateFunction(") && arguments.size() == 2
                ? arguments.get(1).toString()
                : type;
    }

    private static String withZone(String type, ZoneId zone) {
        if (zone.equals(ZoneOffset.UTC)) {
            return type;
        }
        String name = SqlPrinter.quoteString(zone.getId());
        SqlText text = SqlText.of(type);
        StringBuilder zoned = new StringBuilder(type);
        for (int i = text.size() - 1; i >= 0; i--) {
            if (text.is(i, "DateTime") && (i + 1 == text.size() || text.is(i + 1, ",") || text.is(i + 1, ")"))) {
                zoned.insert(text.endOf(i), "(" + name + ")");
            } else if (text.is(i, "DateTime64") && text.is(i + 1, "(") && text.is(i + 3, ")")) {
                zoned.insert(text.endOf(i + 2), ", " + name);
            }
        }
        return zoned.toString();
    }
}

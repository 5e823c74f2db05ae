package io.shardgate.type;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * {@code DateTime}. A {@link LongColumn} holds each value as seconds since 1970, from 0 to 2^32 - 1. A type that
 * declares no time zone is in UTC.
 */
public record DateTimeType(@Nullable ZoneId declaredZone) implements DataType {
    public static final DateTimeType UTC = new DateTimeType(null);

    public ZoneId zone() {
        return declaredZone == null ? ZoneOffset.UTC : declaredZone;
    }

    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitDateTime(this);
    }

    @Override
    public Column newColumn() {
        return new LongColumn();
    }

    @Override
    public String toString() {
        return declaredZone == null ? "DateTime" : "DateTime('" + declaredZone + "')";
    }
}

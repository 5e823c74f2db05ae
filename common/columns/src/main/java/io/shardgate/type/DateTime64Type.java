package io.shardgate.type;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** {@code DateTime64}. A {@link LongColumn} holds each value as ticks of 10^-precision seconds since 1970. */
public record DateTime64Type(int precision, @Nullable ZoneId declaredZone) implements DataType {
    public DateTime64Type {
        if (precision < 0 || precision > 9) {
            throw ErrorCode.ARGUMENT_OUT_OF_BOUND.exception("DateTime64's precision is from 0 to 9, not " + precision);
        }
    }

    public ZoneId zone() {
        return declaredZone == null ? ZoneOffset.UTC : declaredZone;
    }

    public long ticksPerSecond() {
        return (long) Math.pow(10, precision);
    }

    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitDateTime64(this);
    }

    @Override
    public Column newColumn() {
        return new LongColumn();
    }

    @Override
    public String toString() {
        return "DateTime64(" + precision + (declaredZone == null ? ")" : ", '" + declaredZone + "')");
    }
}

package io.shardgate.type;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import java.util.UUID;

/**
 * The types without parameters. In a {@link LongColumn}, signed integers are sign-extended and unsigned ones
 * zero-extended, both floats are the bits of a double, dates are days since 1970, and IPv4 is its UInt32. In a
 * {@link BytesColumn}, String is any bytes, and UUID and IPv6 are 16 bytes in the order in which they are printed.
 */
public enum SimpleType implements DataType {
    UINT8("UInt8", 1),
    UINT16("UInt16", 2),
    UINT32("UInt32", 4),
    UINT64("UInt64", 8),
    INT8("Int8", 1),
    INT16("Int16", 2),
    INT32("Int32", 4),
    INT64("Int64", 8),
    FLOAT32("Float32", 4),
    FLOAT64("Float64", 8),
    BOOL("Bool", 1),
    DATE("Date", 2),
    DATE32("Date32", 4),
    IPV4("IPv4", 4),
    IPV6("IPv6", 16),
    UUID("UUID", 16),
    STRING("String", 0),
    /** The type inside a bare NULL or an empty array literal. No table has a column of it. */
    NOTHING("Nothing", 1);

    /** Callers read the values of the first three from a {@link LongColumn}, so a wider number is none of them. */
    private enum Family {
        UNSIGNED,
        SIGNED,
        FLOAT,
        OTHER
    }

    private final String typeName;
    private final int width;

    SimpleType(String typeName, int width) {
        this.typeName = typeName;
        this.width = width;
    }

    /** The number of bytes that a value takes in ClickHouse's binary formats, or 0 for String. */
    public int width() {
        return width;
    }

    @Override
    public boolean isInteger() {
        return family() == Family.SIGNED || family() == Family.UNSIGNED;
    }

    public boolean isSignedInteger() {
        return family() == Family.SIGNED;
    }

    public boolean isFloat() {
        return family() == Family.FLOAT;
    }

    private Family family() {
        return switch (this) {
            case UINT8, UINT16, UINT32, UINT64 -> Family.UNSIGNED;
            case INT8, INT16, INT32, INT64 -> Family.SIGNED;
            case FLOAT32, FLOAT64 -> Family.FLOAT;
            case BOOL, DATE, DATE32, IPV4, IPV6, UUID, STRING, NOTHING -> Family.OTHER;
        };
    }

    @Override
    public <R> R accept(TypeVisitor<R> visitor) {
        return visitor.visitSimple(this);
    }

    @Override
    public Column newColumn() {
        return switch (this) {
            case STRING, UUID, IPV6 -> new BytesColumn(width);
            case UINT8,
                    UINT16,
                    UINT32,
                    UINT64,
                    INT8,
                    INT16,
                    INT32,
                    INT64,
                    FLOAT32,
                    FLOAT64,
                    BOOL,
                    DATE,
                    DATE32,
                    IPV4,
                    NOTHING -> new LongColumn();
        };
    }

    @Override
    public String toString() {
        return typeName;
    }
}

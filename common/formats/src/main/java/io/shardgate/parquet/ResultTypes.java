package io.shardgate.parquet;

import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.EnumType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.SimpleType;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.Type;

/** Gives a result's scalar types the logical types that ClickHouse writes. Most are the same as in a part. */
record ResultTypes(Settings settings) {
    ParquetType of(DataType declared) {
        DataType type = declared.baseType();
        if (type instanceof DateTime64Type time) {
            return ParquetType.instant(time);
        } else if (type instanceof EnumType names) {
            return settings.get(FormatSettings.PARQUET_ENUM_AS_NAMES)
                    ? ParquetType.enumNames(names)
                            .annotated(LogicalType.ENUM(new org.apache.parquet.format.EnumType()), ConvertedType.ENUM)
                    : ParquetType.integer(names.width() == 1 ? SimpleType.INT8 : SimpleType.INT16);
        } else if (type instanceof DateTimeType && settings.get(FormatSettings.PARQUET_DATETIME_AS_NUMBER)) {
            return ParquetType.integer(SimpleType.UINT32);
        } else if (type == SimpleType.DATE && settings.get(FormatSettings.PARQUET_DATE_AS_NUMBER)) {
            return ParquetType.integer(SimpleType.UINT16);
        } else if (type == SimpleType.STRING
                || (type instanceof FixedStringType && !settings.get(FormatSettings.PARQUET_FIXED_STRING_AS_FIXED))) {
            return settings.get(FormatSettings.PARQUET_STRING_AS_TEXT) ? ParquetType.TEXT : ParquetType.bytes(0);
        } else if (type == SimpleType.NOTHING && declared.isNullable()) {
            return ParquetType.of(Type.INT32, ParquetType.Order.UNDEFINED)
                    .annotated(element -> element.setLogicalType(LogicalType.UNKNOWN(new NullType())));
        }
        return type.accept(ParquetTypeMapping.PART);
    }
}

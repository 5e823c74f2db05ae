package io.shardgate.sql.parser;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import io.shardgate.type.WideIntegerType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** No visitor can make the parser learn a new type's name, so this test fails until it has. */
class TypeNamesTest {
    @Test
    void theNameOfEveryKindOfTypeParsesBack() {
        List<DataType> types = new ArrayList<>(List.of(SimpleType.values()));
        types.addAll(List.of(
                new DateTimeType(ZoneId.of("Asia/Tokyo")),
                new DateTime64Type(6, null),
                new DecimalType(20, 4),
                new EnumType(2, new TreeMap<>(Map.of(-300, "it's"))),
                new FixedStringType(3),
                new NullableType(SimpleType.UUID),
                new LowCardinalityType(SimpleType.STRING),
                new ArrayType(SimpleType.DATE),
                new MapType(SimpleType.STRING, SimpleType.INT8),
                new TupleType(
                        List.of(SimpleType.DATE, SimpleType.INT8, SimpleType.INT8, SimpleType.INT8),
                        List.of("select", "a b", "skip", "a.b")),
                WideIntegerType.UINT256,
                SqlParser.type("JSON(max_dynamic_paths = 1, a.b UInt8, `skip` UInt8, SKIP c)"),
                new AggregateFunctionType("quantiles(0.5, 0.9)", List.of(SimpleType.UINT64))));

        assertThat(types).<Class<?>>extracting(DataType::getClass).contains(DataType.class.getPermittedSubclasses());
        assertThat(types)
                .allSatisfy(type -> assertThat(SqlParser.type(type.toString())).isEqualTo(type));
    }
}

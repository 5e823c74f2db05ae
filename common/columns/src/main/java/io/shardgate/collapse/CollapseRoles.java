package io.shardgate.collapse;

import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.JsonType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import io.shardgate.type.TypeVisitor;
import io.shardgate.type.WideIntegerType;
import java.util.Set;
import java.util.stream.Collectors;

/** The roles that a column of each type may have in a {@link CollapseRule}. */
final class CollapseRoles implements TypeVisitor<Set<CollapseRoles.Role>> {
    enum Role {
        /** A column that SummingMergeTree adds up. */
        SUM,
        /** An element of a {@link SummedMap}'s key. */
        MAP_KEY,
        /** An element that a {@link SummedMap} adds up. */
        MAP_VALUE,
        /** The version column of ReplacingMergeTree and VersionedCollapsingMergeTree. */
        VERSION
    }

    private CollapseRoles() {}

    static boolean allows(DataType type, Role role) {
        return type.accept(new CollapseRoles()).contains(role);
    }

    @Override
    public Set<Role> visitSimple(SimpleType type) {
        return switch (type) {
            case UINT8, UINT16, UINT32, UINT64, INT8, INT16, INT32, INT64 ->
                Set.of(Role.SUM, Role.MAP_KEY, Role.MAP_VALUE, Role.VERSION);
            case FLOAT32, FLOAT64 -> Set.of(Role.SUM, Role.MAP_VALUE);
            case BOOL -> Set.of(Role.MAP_KEY, Role.MAP_VALUE);
            case DATE, DATE32 -> Set.of(Role.MAP_KEY, Role.VERSION);
            case IPV4, IPV6, UUID, STRING, NOTHING -> Set.of(Role.MAP_KEY);
        };
    }

    @Override
    public Set<Role> visitDateTime(DateTimeType type) {
        return Set.of(Role.MAP_KEY, Role.VERSION);
    }

    @Override
    public Set<Role> visitDateTime64(DateTime64Type type) {
        return Set.of(Role.VERSION);
    }

    @Override
    public Set<Role> visitDecimal(DecimalType type) {
        return Set.of(Role.SUM, Role.MAP_VALUE);
    }

    @Override
    public Set<Role> visitEnum(EnumType type) {
        return Set.of(Role.MAP_KEY);
    }

    @Override
    public Set<Role> visitFixedString(FixedStringType type) {
        return Set.of(Role.MAP_KEY);
    }

    @Override
    public Set<Role> visitNullable(NullableType type) {
        return type.inner().accept(this).stream()
                .filter(role -> role == Role.SUM || role == Role.MAP_VALUE)
                .collect(Collectors.toSet());
    }

    @Override
    public Set<Role> visitLowCardinality(LowCardinalityType type) {
        return type.inner().accept(this);
    }

    @Override
    public Set<Role> visitArray(ArrayType type) {
        return Set.of();
    }

    @Override
    public Set<Role> visitMap(MapType type) {
        return Set.of();
    }

    @Override
    public Set<Role> visitTuple(TupleType type) {
        return Set.of();
    }

    @Override
    public Set<Role> visitWideInteger(WideIntegerType type) {
        return Set.of(Role.SUM, Role.MAP_KEY, Role.MAP_VALUE, Role.VERSION);
    }

    @Override
    public Set<Role> visitJson(JsonType type) {
        return Set.of();
    }

    @Override
    public Set<Role> visitAggregateFunction(AggregateFunctionType type) {
        return Set.of();
    }
}

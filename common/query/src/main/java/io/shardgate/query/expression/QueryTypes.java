package io.shardgate.query.expression;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.Field;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import java.util.List;

/** The rules about types that the planner needs: nullability, common supertypes, and what may be compared. */
public final class QueryTypes {
    private QueryTypes() {}

    public static boolean isFloat(DataType type) {
        return type.baseType() instanceof SimpleType simple && simple.isFloat();
    }

    public static boolean isTemporal(DataType type) {
        DataType base = type.baseType();
        return base == SimpleType.DATE
                || base == SimpleType.DATE32
                || base instanceof DateTimeType
                || base instanceof DateTime64Type;
    }

    /** Whether the type holds other values, and so has no Nullable form: an array, a map, a tuple or a state. */
    public static boolean isComposite(DataType type) {
        return !type.canBeNullable();
    }

    /** Returns the Nullable form of a type. A composite type has none, and has its default where it would be NULL. */
    public static DataType nullable(DataType type) {
        if (type.isNullable() || isComposite(type)) {
            return type;
        }
        DataType nullable = new NullableType(type.baseType());
        return type instanceof LowCardinalityType ? new LowCardinalityType(nullable) : nullable;
    }

    /** Returns the least common supertype, which is the element type of an array of both. */
    public static DataType common(DataType a, DataType b) {
        if (a.equals(b)) {
            return a;
        }
        Expression both = Call.of("array", Identifier.of("a"), Identifier.of("b"));
        CompiledExpression array = CompiledExpression.compile(both, List.of(new Field("a", a), new Field("b", b)));
        return ((ArrayType) array.type()).element();
    }

    /** Returns whether DuckDB can compare values of the two types without a cast. */
    public static boolean areComparableInDuckDb(DataType a, DataType b) {
        return a.baseType().equals(b.baseType())
                || (a.baseType().isInteger() && b.baseType().isInteger());
    }

    /** Casts a value, if need be, so that DuckDB can compare it with a value of the other type. */
    public static Expression comparable(Expression value, DataType type, DataType other) {
        if (areComparableInDuckDb(type, other)) {
            return value;
        }
        DataType common = common(type.baseType(), other.baseType());
        return new Cast(value, type.isNullable() ? nullable(common) : common);
    }

    public static void checkCondition(DataType type, String where) {
        DataType base = type.baseType();
        if (!base.isInteger() && !isFloat(base) && base != SimpleType.BOOL && base != SimpleType.NOTHING) {
            throw ErrorCode.ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER.exception(
                    "The condition of " + where + " must be a number or Bool, not " + type);
        }
    }
}

package io.shardgate.function.scalar;

import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.scalar.arithmetic.ArithmeticFunctions;
import io.shardgate.function.scalar.arithmetic.BitFunctions;
import io.shardgate.function.scalar.arithmetic.DateArithmeticFunctions;
import io.shardgate.function.scalar.arithmetic.MathFunctions;
import io.shardgate.function.scalar.arithmetic.RoundingFunctions;
import io.shardgate.function.scalar.array.ArrayAndMapFunctions;
import io.shardgate.function.scalar.array.ArrayArithmeticFunctions;
import io.shardgate.function.scalar.array.ArrayGeneratorFunctions;
import io.shardgate.function.scalar.array.ArraySearchFunctions;
import io.shardgate.function.scalar.array.ArraySetFunctions;
import io.shardgate.function.scalar.array.ArrayShapeFunctions;
import io.shardgate.function.scalar.array.ArraySortFunctions;
import io.shardgate.function.scalar.array.HigherOrderFunctions;
import io.shardgate.function.scalar.array.MapFunctions;
import io.shardgate.function.scalar.conversion.AccurateCastFunctions;
import io.shardgate.function.scalar.conversion.BestEffortFunctions;
import io.shardgate.function.scalar.conversion.ReinterpretFunctions;
import io.shardgate.function.scalar.conversion.TypeConversionFunctions;
import io.shardgate.function.scalar.datetime.DatePartFunctions;
import io.shardgate.function.scalar.datetime.DateRoundingFunctions;
import io.shardgate.function.scalar.datetime.FormatDateTimeFunction;
import io.shardgate.function.scalar.hashing.HashFunctions;
import io.shardgate.function.scalar.json.JsonFunctions;
import io.shardgate.function.scalar.json.SimpleJsonFunctions;
import io.shardgate.function.scalar.json.SqlJsonFunctions;
import io.shardgate.function.scalar.logic.ComparisonFunctions;
import io.shardgate.function.scalar.logic.ConditionalFunctions;
import io.shardgate.function.scalar.network.IpAddressFunctions;
import io.shardgate.function.scalar.network.MacAddressFunctions;
import io.shardgate.function.scalar.network.UrlFunctions;
import io.shardgate.function.scalar.string.Base64Functions;
import io.shardgate.function.scalar.string.CharacterFunctions;
import io.shardgate.function.scalar.string.EncodingFunctions;
import io.shardgate.function.scalar.string.FormatFunction;
import io.shardgate.function.scalar.string.KeyValuePairs;
import io.shardgate.function.scalar.string.MapLikeFunctions;
import io.shardgate.function.scalar.string.RegexpFunctions;
import io.shardgate.function.scalar.string.SplitFunctions;
import io.shardgate.function.scalar.string.StringFunctions;
import io.shardgate.function.scalar.string.StringSearchFunctions;
import io.shardgate.function.scalar.string.SubstringFunctions;
import io.shardgate.function.scalar.string.UuidFunctions;
import io.shardgate.function.scalar.tuple.TupleFunctions;
import java.util.List;

/** Lists every family of scalar functions. A new function is defined in the {@code register} method of its family. */
public final class StandardFunctions {
    public static final FunctionRegistry REGISTRY = new FunctionRegistry(List.of(
            AggregationFunctions::register,
            ArithmeticFunctions::register,
            MathFunctions::register,
            BitFunctions::register,
            RoundingFunctions::register,
            ComparisonFunctions::register,
            ConditionalFunctions::register,
            TypeConversionFunctions::register,
            AccurateCastFunctions::register,
            BestEffortFunctions::register,
            ReinterpretFunctions::register,
            DatePartFunctions::register,
            DateRoundingFunctions::register,
            DateArithmeticFunctions::register,
            ClockAndRandomFunctions::register,
            HashFunctions::register,
            TupleFunctions::register,
            StringFunctions::register,
            SubstringFunctions::register,
            StringSearchFunctions::register,
            EncodingFunctions::register,
            Base64Functions::register,
            CharacterFunctions::register,
            FormatFunction::register,
            KeyValuePairs::register,
            MapLikeFunctions::register,
            SplitFunctions::register,
            UuidFunctions::register,
            IpAddressFunctions::register,
            MacAddressFunctions::register,
            UrlFunctions::register,
            ArrayAndMapFunctions::register,
            ArrayArithmeticFunctions::register,
            ArrayGeneratorFunctions::register,
            ArraySearchFunctions::register,
            ArraySetFunctions::register,
            ArrayShapeFunctions::register,
            ArraySortFunctions::register,
            HigherOrderFunctions::register,
            MapFunctions::register,
            FormatDateTimeFunction::register,
            RegexpFunctions::register,
            JsonFunctions::register,
            SimpleJsonFunctions::register,
            SqlJsonFunctions::register));

    private StandardFunctions() {}
}

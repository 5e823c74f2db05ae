package io.shardgate.sql.parser;

import static io.shardgate.type.SimpleType.BOOL;
import static io.shardgate.type.SimpleType.FLOAT32;
import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.INT16;
import static io.shardgate.type.SimpleType.INT32;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.INT8;
import static io.shardgate.type.SimpleType.IPV4;
import static io.shardgate.type.SimpleType.IPV6;
import static io.shardgate.type.SimpleType.STRING;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.aggregate.AggregateFunctions;
import io.shardgate.function.aggregate.SimpleAggregates;
import io.shardgate.sql.ast.TimeZoneNames;
import io.shardgate.sql.grammar.ClickHouseParser.NumberContext;
import io.shardgate.sql.grammar.ClickHouseParser.TypeArgumentContext;
import io.shardgate.sql.grammar.ClickHouseParser.TypeContext;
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
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns the parse tree of a type's name, or of one of its SQL aliases, into a {@link DataType}. */
final class DataTypeBuilder {
    private static final Map<String, DataType> SIMPLE = simpleTypes();

    /** For each pattern of the names of ClickHouse's other types, what to use instead. */
    private static final Map<String, String> MISSING = Map.of(
            "bfloat16", "Float32",
            "object", "JSON",
            "variant|dynamic", "String, JSON, or a Nullable column for each type",
            "time(64)?", "Int32 or Decimal for the seconds since midnight",
            "interval[a-z]+", "Int64 for the number of units",
            "qbit", "Array(Float32)",
            "point", "Tuple(Float64, Float64)",
            "ring|(multi)?(linestring|polygon)", "arrays of Tuple(Float64, Float64)",
            "geometry", "String, with the shape as WKT");

    private static final TerminalReader NAMES = new TerminalReader(Map.of());

    private final TypeContext type;
    private final List<TypeArgumentContext> arguments;

    private DataTypeBuilder(TypeContext type) {
        this.type = type;
        arguments = type.typeArgument();
    }

    static DataType type(TypeContext type) {
        return new DataTypeBuilder(type).build();
    }

    /** The function of a {@code SimpleAggregateFunction}, or an empty string for any other type. */
    static String simpleAggregate(TypeContext type) {
        return type.getStart().getText().equalsIgnoreCase("SimpleAggregateFunction")
                ? new DataTypeBuilder(type).requireArguments(2, 2).aggregate(0)
                : "";
    }

    private DataType build() {
        String written = type.getStart().getText()
                + (type.TYPE_MODIFIER() == null
                        ? ""
                        : " " + type.TYPE_MODIFIER().getText());
        String name = written.toLowerCase(Locale.ROOT);
        return switch (name) {
            case "nullable" -> new NullableType(requireArguments(1, 1).inner(0));
            case "lowcardinality" ->
                new LowCardinalityType(requireArguments(1, 1).inner(0));
            case "array" -> new ArrayType(requireArguments(1, 1).inner(0));
            case "map" -> new MapType(requireArguments(2, 2).inner(0), inner(1));
            case "tuple" -> tuple();
            case "nested" -> nested();
            case "json" -> JsonTypeBuilder.build(arguments);
            case "aggregatefunction" -> aggregateState();
            case "simpleaggregatefunction" -> simpleAggregateValue();
            case "fixedstring", "binary" ->
                new FixedStringType(requireArguments(1, 1).integer(0, 0));
            case "decimal", "numeric", "dec", "fixed" ->
                new DecimalType(requireArguments(0, 2).integer(0, 10), integer(1, 0));
            case "decimal32" -> new DecimalType(9, requireArguments(1, 1).integer(0, 0));
            case "decimal64" -> new DecimalType(18, requireArguments(1, 1).integer(0, 0));
            case "decimal128" -> new DecimalType(38, requireArguments(1, 1).integer(0, 0));
            case "decimal256" -> new DecimalType(76, requireArguments(1, 1).integer(0, 0));
            case "datetime", "datetime32", "timestamp" -> dateTime();
            case "datetime64" -> new DateTime64Type(requireArguments(0, 2).integer(0, 3), zone(1));
            case "enum8" -> new EnumType(1, elements());
            case "enum16" -> new EnumType(2, elements());
            case "enum" -> narrowestEnum(elements());
            default -> simple(name, written);
        };
    }

    private DataType simple(String name, String written) {
        DataType simple = SIMPLE.get(name);
        if (simple == null) {
            throw MISSING.entrySet().stream()
                    .filter(missing -> name.matches(missing.getKey()))
                    .map(missing -> UnsupportedSyntax.error("The type " + written, "Use " + missing.getValue()))
                    .findFirst()
                    .orElseGet(() -> ErrorCode.UNKNOWN_TYPE.exception("Unknown data type " + written));
        }
        // As in ClickHouse, the widths of VARCHAR(255), INT(11) and FLOAT(7, 2) mean nothing.
        requireArguments(0, 2).integer(0, 0);
        return simple;
    }

    private TupleType tuple() {
        List<DataType> elements = new ArrayList<>();
        List<String> names = new ArrayList<>();
        for (TypeArgumentContext element : arguments) {
            if (element.type() == null) {
                throw FailFastParser.syntaxError(element.getStart(), "a type was expected");
            }
            elements.add(type(element.type()));
            if (element.columnName() != null) {
                names.add(NAMES.columnName(element.columnName()));
            }
        }
        return new TupleType(elements, names);
    }

    private ArrayType nested() {
        TupleType row = tuple();
        if (!row.isNamed()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The elements of Nested need names");
        }
        return new ArrayType(row);
    }

    /** ClickHouse prints the version of some states before the function. Our states carry their own. */
    private AggregateFunctionType aggregateState() {
        int function = arguments.size() > 1 && arguments.get(0).number() != null ? 1 : 0;
        if (arguments.isEmpty()) {
            throw ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH.exception(
                    "Write the type as AggregateFunction(function, the types of its arguments)");
        }
        AggregateFunctionType states = new AggregateFunctionType(
                aggregate(function),
                IntStream.range(function + 1, arguments.size())
                        .mapToObj(this::inner)
                        .toList());
        AggregateFunctions.of(states);
        return states;
    }

    private DataType simpleAggregateValue() {
        DataType value = requireArguments(2, 2).inner(1);
        SimpleAggregates.resolve(aggregate(0), value);
        return value;
    }

    /** An aggregate's name with its parameters, spelled as in {@link io.shardgate.sql.ast.Expression.Call}. */
    private String aggregate(int index) {
        TypeArgumentContext argument = arguments.get(index);
        if (argument.aggregate != null) {
            return AggregateFunctions.canonical(argument.aggregate.getText());
        }
        if (argument.type() == null || argument.columnName() != null) {
            throw FailFastParser.syntaxError(argument.getStart(), "an aggregate function was expected");
        }
        StringJoiner parameters = new StringJoiner(", ", "(", ")").setEmptyValue("");
        for (TypeArgumentContext parameter : argument.type().typeArgument()) {
            if (parameter.number() == null || parameter.STRING() != null) {
                throw FailFastParser.syntaxError(parameter.getStart(), "a number was expected");
            }
            parameters.add(TerminalReader.number(parameter.number()));
        }
        return AggregateFunctions.canonical(argument.type().getStart().getText() + parameters);
    }

    private DataType dateTime() {
        if (arguments.isEmpty() || arguments.get(0).STRING() != null) {
            return new DateTimeType(requireArguments(0, 1).zone(0));
        }
        int precision = requireArguments(1, 2).integer(0, 0);
        return precision == 0 ? new DateTimeType(zone(1)) : new DateTime64Type(precision, zone(1));
    }

    private static EnumType narrowestEnum(SortedMap<Integer, String> names) {
        return new EnumType(names.keySet().stream().allMatch(number -> number == number.byteValue()) ? 1 : 2, names);
    }

    private SortedMap<Integer, String> elements() {
        SortedMap<Integer, String> names = new TreeMap<>();
        Set<String> seen = new HashSet<>();
        int number = 0;
        for (TypeArgumentContext element : arguments) {
            if (element.STRING() == null) {
                throw FailFastParser.syntaxError(element.getStart(), "an Enum's elements are written 'name' = number");
            }
            number = element.number() == null ? number + 1 : integer(element.number());
            String name = TerminalReader.string(element.STRING());
            if (names.put(number, name) != null || !seen.add(name)) {
                throw FailFastParser.syntaxError(element.getStart(), "the Enum already has this name or this number");
            }
        }
        return names;
    }

    private DataTypeBuilder requireArguments(int least, int most) {
        if (arguments.size() < least || arguments.size() > most) {
            throw ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH.exception("The type %s takes %s arguments, not %d"
                    .formatted(
                            type.getStart().getText(), least == most ? most : least + " to " + most, arguments.size()));
        }
        return this;
    }

    private DataType inner(int index) {
        TypeArgumentContext argument = arguments.get(index);
        if (argument.type() == null || argument.columnName() != null) {
            throw FailFastParser.syntaxError(argument.getStart(), "a type was expected");
        }
        return type(argument.type());
    }

    private int integer(int index, int absent) {
        if (index >= arguments.size()) {
            return absent;
        }
        TypeArgumentContext argument = arguments.get(index);
        if (argument.number() == null || argument.STRING() != null) {
            throw FailFastParser.syntaxError(argument.getStart(), "a number was expected");
        }
        return integer(argument.number());
    }

    static int integer(NumberContext number) {
        try {
            return Integer.parseInt(TerminalReader.number(number));
        } catch (NumberFormatException e) {
            throw FailFastParser.syntaxError(number.getStart(), "a small whole number was expected");
        }
    }

    private @Nullable ZoneId zone(int index) {
        if (index >= arguments.size()) {
            return null;
        }
        TypeArgumentContext argument = arguments.get(index);
        if (argument.STRING() == null || argument.number() != null) {
            throw FailFastParser.syntaxError(argument.getStart(), "a time zone in quotes was expected");
        }
        return TimeZoneNames.named(TerminalReader.string(argument.STRING()));
    }

    private static Map<String, DataType> simpleTypes() {
        Map<SimpleType, String> aliases = Map.ofEntries(
                Map.entry(INT8, "tinyint int1 byte"),
                Map.entry(INT16, "smallint"),
                Map.entry(INT32, "int integer mediumint"),
                Map.entry(INT64, "bigint"),
                Map.entry(FLOAT32, "float real single"),
                Map.entry(FLOAT64, "double"),
                Map.entry(BOOL, "boolean"),
                Map.entry(IPV4, "inet4"),
                Map.entry(IPV6, "inet6"),
                Map.entry(
                        STRING,
                        "text tinytext mediumtext longtext char character nchar varchar varchar2 nvarchar clob blob"
                                + " tinyblob mediumblob longblob bytea varbinary"));
        Map<String, DataType> types =
                new HashMap<>(Map.of("double precision", FLOAT64, "char varying", STRING, "character varying", STRING));
        for (SimpleType type : SimpleType.values()) {
            types.put(type.toString().toLowerCase(Locale.ROOT), type);
        }
        for (WideIntegerType type : WideIntegerType.values()) {
            types.put(type.toString().toLowerCase(Locale.ROOT), type);
        }
        aliases.forEach((type, names) -> {
            for (String name : names.split(" ", -1)) {
                types.put(name, type);
                if (type.isInteger()) {
                    types.put(name + " signed", type);
                    types.put(name + " unsigned", SimpleType.valueOf("U" + type.name()));
                }
            }
        });
        return Map.copyOf(types);
    }
}

package io.shardgate.schema.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.schema.DedupWindowLimits;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.MaterializedView;
import io.shardgate.schema.OrdinaryView;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.schema.engine.TableEngine;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.Lambda;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.QueryRewriter;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.SyntaxTraversal;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.MapType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Keeps out of a schema of format 1 whatever release 0.1.0 does not know. A process of that release compiles every
 * table of the schema. If one fails, it stops following the cluster and cannot start again.
 *
 * <p>The guard lists what that release has, so a later feature needs code here only if it adds to the syntax tree,
 * or lets an old function take more types.
 */
final class Format1Guard {
    private static final Properties NAMES = load();
    private static final Set<Class<?>> TYPES = Set.of(
            SimpleType.class,
            DateTimeType.class,
            DateTime64Type.class,
            DecimalType.class,
            EnumType.class,
            FixedStringType.class,
            ArrayType.class,
            MapType.class);
    private static final int MAX_DECIMAL_DIGITS = 38;
    private static final Pattern COMBINATORS = Pattern.compile("(OrNull|Distinct)?(If)?(Distinct)?(\\(.*\\))?$");

    /** Matches the codecs, and the type of an index, whose parameters are all numbers. */
    private static final Pattern NUMERIC_PARAMETERS = Pattern.compile("([\\w ,]|\\([-\\d., ]*\\))*+");

    private final Table table;
    private final Schema schema;

    private Format1Guard(Table table, Schema schema) {
        this.table = table;
        this.schema = schema;
    }

    /** Checks the tables that have changed, and the views, whose sources and targets may have. */
    static void check(Schema before, Schema after) {
        for (Table table : after.tables().values()) {
            Format1Guard guard = new Format1Guard(table, after);
            Table old = before.tables().get(table.name());
            if (old == null || (!old.equals(table) && !sqlOf(old).equals(sqlOf(table)))) {
                guard.checkDefinition();
            }
            guard.checkViewEnds();
        }
    }

    private static String sqlOf(Table table) {
        return table.definition().createStatement();
    }

    private void checkDefinition() {
        TableDefinition definition = table.definition();
        require(!(table instanceof OrdinaryView), "CREATE VIEW");
        checkStorage(definition.storage());
        definition.columns().forEach(this::checkColumn);
        for (TableElement element : definition.elements()) {
            require(element instanceof TableElement.Index index && isParsed(index), SqlPrinter.print(element));
        }
        MaterializedView view = definition.view();
        if (view != null) {
            require(definition.comment().isEmpty(), "a COMMENT");
            require(!view.populates(), "POPULATE");
            checkFrom(view.select());
            require(QueryRewriter.tablesIn(view.select()).size() == 1, "a subquery on its source");
            QueryRewriter.expressionsIn(view.select()).forEach(each -> checkNode(each, schema.table(view.source())));
        }
    }

    /** That release only parses an index, so its functions do not matter. */
    private boolean isParsed(TableElement.Index index) {
        SyntaxTraversal.withDescendants(index.expression())
                .filter(node -> !(node instanceof Call))
                .forEach(node -> checkNode(node, table));
        return NUMERIC_PARAMETERS
                .matcher(index.type().replaceAll("'\\w*'", "0"))
                .matches();
    }

    private void checkStorage(StorageDefinition storage) {
        require(isKnown("engines", storage.engine()), "the engine " + storage.engine());
        require(storage.sampleBy() == null, "SAMPLE BY");
        require(storage.ttl().isEmpty(), "TTL");
        require(storage.descending().isEmpty(), "DESC in ORDER BY");
        storage.settings()
                .forEach((name, value) -> require(
                        isKnown("settings", name) && value.matches("\\d{1,18}"),
                        "the setting " + name + " = " + value));
        if (table instanceof DistributedTable) {
            require(storage.arguments().size() <= 4, "a storage policy");
            storage.arguments().stream().skip(3).forEach(this::checkOverColumns);
        } else if (table instanceof LocalTable local) {
            require(
                    local.engine().family() != TableEngine.Family.REPLACING
                            || local.engine().columns().size() < 2,
                    "an is_deleted column");
            require(
                    local.windows().values().stream()
                            .allMatch(limits -> limits.blocks() <= DedupWindowLimits.MAX_BLOCKS_IN_FORMAT_1),
                    "a dedup window of more than " + DedupWindowLimits.MAX_BLOCKS_IN_FORMAT_1 + " IDs");
            storage.partitionBy().forEach(this::checkKey);
            requireNonNullElse(storage.orderBy(), List.<Expression>of()).forEach(this::checkKey);
        }
    }

    private void checkColumn(ColumnDefinition column) {
        require(
                column.isStored()
                        && column.simpleAggregate().isEmpty()
                        && column.ttl() == null
                        && column.storageHints().isEmpty()
                        && NUMERIC_PARAMETERS.matcher(column.codec()).matches(),
                "the column " + SqlPrinter.print(column));
        checkType(column.type());
        if (column.expression() != null) {
            checkOverColumns(column.expression());
        }
    }

    private void checkType(DataType type) {
        boolean isWide = type.baseType() instanceof DecimalType decimal && decimal.precision() > MAX_DECIMAL_DIGITS;
        require(TYPES.contains(type.baseType().getClass()) && !isWide, "the type " + type);
        type.children().forEach(this::checkType);
    }

    private void checkKey(Expression key) {
        checkOverColumns(key);
        DataType type = table.columns().compile(key).type().baseType();
        require(type.children().isEmpty(), "a key of type " + type);
    }

    private void checkOverColumns(Expression expression) {
        SyntaxTraversal.withDescendants(expression).forEach(each -> checkNode(each, table));
    }

    private void checkNode(Expression node, Table source) {
        if (node instanceof Call call) {
            String aggregate = COMBINATORS.matcher(call.function()).replaceFirst("");
            require(
                    isKnown("aggregates", aggregate) || takesArguments(call, source),
                    "the call " + SqlPrinter.print(call));
        } else if (node instanceof Lambda) {
            require(false, "a lambda");
        } else if (node instanceof Expression.Asterisk asterisk) {
            require(asterisk.except().isEmpty(), "EXCEPT");
            require(asterisk.replace().isEmpty(), "REPLACE");
        } else if (node instanceof Cast cast) {
            checkType(cast.type());
            DataType from = typeOf(cast.value(), source).orElse(SimpleType.STRING);
            boolean makesMap = from instanceof ArrayType && cast.type() instanceof MapType;
            require(!(from instanceof TupleType) && !makesMap, "a cast of " + from + " to " + cast.type());
        } else if (node instanceof Identifier name && name.parts().size() > 1) {
            TableColumns columns = source.columns();
            require(
                    columns.positionOf(name.name()) >= 0
                            || columns.positionOf(name.parts().get(0)) < 0,
                    "the subcolumn " + name.name());
        }
    }

    private static boolean takesArguments(Call call, Table source) {
        String function = CompiledExpression.canonicalFunctionName(call.function());
        List<Expression> arguments = call.arguments();
        return arguments.size() <= mostArguments(call.function())
                && takesConstants(function, arguments)
                && IntStream.range(0, arguments.size())
                        .allMatch(i -> typeOf(arguments.get(i), source)
                                .map(type -> takes(function, i, type))
                                .orElse(true));
    }

    /** The release read JSON only by constant keys and by positions from the start, and needed a separator to split. */
    private static boolean takesConstants(String function, List<Expression> arguments) {
        if (function.startsWith("JSON")) {
            return arguments.stream()
                    .skip(1)
                    .flatMap(SyntaxTraversal::withDescendants)
                    .noneMatch(node -> node instanceof Identifier
                            || (node instanceof Expression.NumberLiteral number
                                    && number.text().startsWith("-")));
        }
        return !function.equals("splitByString") || arguments.indexOf(new StringLiteral("")) != 0;
    }

    /** Whether a function that the release has took this type. These are the functions that have gained types since. */
    private static boolean takes(String function, int position, DataType type) {
        if (function.toLowerCase(Locale.ROOT).matches(".*hash.*|halfmd5|farm.*|xxh3")) {
            return isHashed(type);
        }
        return switch (function) {
            case "hex" -> !(type instanceof DecimalType || (type instanceof SimpleType simple && simple.isFloat()));
            case "concat" -> position > 0 || !(type instanceof MapType);
            case "empty", "notEmpty" ->
                TextCodecs.isString(type) || !type.children().isEmpty();
            case "reverse" -> !(type instanceof ArrayType);
            case "toStartOfInterval" -> position < 2 || type == SimpleType.STRING;
            default -> !(type instanceof TupleType) || isKnown("tupleFunctions", function);
        };
    }

    private static boolean isHashed(DataType type) {
        return !(type instanceof MapType)
                && !(type instanceof ArrayType array && array.element().isNullable())
                && type.children().stream().allMatch(Format1Guard::isHashed);
    }

    /** The type is unknown for an interval, and for what a view computes from an alias or an aggregate. */
    private static Optional<DataType> typeOf(Expression expression, Table source) {
        try {
            return Optional.of(source.columns().compile(expression).type().baseType());
        } catch (ShardgateException notAValueOfTheColumns) {
            return Optional.empty();
        }
    }

    private void checkFrom(Select select) {
        if (select.from() instanceof Select.FromSubquery inner) {
            checkFrom(inner.select());
        } else {
            require(select.from() instanceof Select.FromTable, "ARRAY JOIN, JOIN or UNION");
        }
    }

    private void checkViewEnds() {
        MaterializedView view = table.definition().view();
        for (TableName name : view == null ? List.<TableName>of() : List.of(view.source(), view.target())) {
            Table end = schema.tables().get(name);
            require(end == null || end instanceof LocalTable, name + ", which is no local table,");
        }
    }

    private void require(boolean isKnown, String feature) {
        if (!isKnown) {
            throw ErrorCode.SUPPORT_IS_DISABLED.exception(table.name() + " cannot use " + feature
                    + " until every process has been upgraded, because the older release could not read the schema."
                    + " Finish the upgrade first: /actuator/health names the processes that the cluster waits for");
        }
    }

    private static boolean isKnown(String kind, String name) {
        return namesOf(kind).anyMatch(name::equalsIgnoreCase);
    }

    /** Returns -1 for an unknown function. */
    private static int mostArguments(String function) {
        return namesOf("functions")
                .map(entry -> entry.split("/", -1))
                .filter(entry -> entry[0].equalsIgnoreCase(function))
                .mapToInt(entry -> entry.length == 1 ? Integer.MAX_VALUE : Integer.parseInt(entry[1]))
                .findFirst()
                .orElse(-1);
    }

    private static Stream<String> namesOf(String kind) {
        return Stream.of(NAMES.getProperty(kind).split(" ", -1));
    }

    private static Properties load() {
        try (InputStream in = requireNonNull(Format1Guard.class.getResourceAsStream("format-1.properties"))) {
            Properties names = new Properties();
            names.load(in);
            return names;
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}

package io.shardgate.gateway.clickhouse.standin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.gateway.clickhouse.catalog.ServerColumn;
import io.shardgate.gateway.clickhouse.catalog.ServerTable;
import io.shardgate.gateway.clickhouse.catalog.SqlText;
import io.shardgate.schema.column.ColumnHandover;
import io.shardgate.schema.column.ColumnHandover.Rule;
import io.shardgate.schema.column.ColumnHandover.Source;
import io.shardgate.schema.column.ColumnIds;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.ColumnDefinition.Kind;
import io.shardgate.sql.ast.Expression;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides who fills each column of the table that producers name. Every default is left to the shard, except those:
 *
 * <ul>
 *   <li>that the sharding key or a constraint of the Distributed table reads;
 *   <li>that come from the clock or by chance, which a resend would compute differently;
 *   <li>that the Distributed table declares differently from its local table;
 *   <li>that any of these read.
 * </ul>
 *
 * <p>If the gateway cannot compute such a default, only the inserts that need it are refused.
 */
final class FrontColumns {
    private final ZoneId zone;
    private final Map<String, ColumnPair> pairs;
    private final ServerExpressions expressions;
    private final Set<String> partitionInputs;

    /** Why the gateway must know a column's value, for each column for which it must. */
    private final Map<String, String> required = new HashMap<>();

    private final Map<String, Boolean> sameOnShard = new HashMap<>();

    /**
     * @param usedByFront the names in the Distributed table's own key and constraints
     * @param partitionNames the names in the partition keys that the rows reach. A view is taken to pass a column on
     *     under its name.
     */
    FrontColumns(
            ServerTable.Declaration front,
            ServerTable.Declaration local,
            Set<String> usedByFront,
            Set<String> partitionNames,
            ZoneId zone) {
        this.zone = zone;
        pairs = ColumnPair.of(front.columns(), local.columns(), usedByFront);
        expressions = new ServerExpressions(
                pairs.values().stream().map(ColumnPair::effective).toList(), zone);
        partitionInputs = ColumnPair.closure(
                partitionNames,
                name -> pairs.containsKey(name) ? pairs.get(name).local() : null);
    }

    ServerExpressions expressions() {
        return expressions;
    }

    /** Makes the gateway fill what the expression reads. {@code user} names the expression in a refusal. */
    void require(CompiledExpression expression, String user) {
        withAliasInputs(expression.inputs()).forEach(name -> required.putIfAbsent(name, user + " needs it"));
    }

    /** Throws if no insert at all could be stored exactly. */
    TableColumns build(boolean canMask) {
        Set<String> wanted = ColumnPair.closure(
                wantedForThemselves(),
                name -> pairs.containsKey(name) ? pair(name).effective() : null);
        List<ColumnDefinition> definitions = new ArrayList<>();
        Map<String, Rule> rules = new HashMap<>();
        Set<String> computed = new HashSet<>();
        Set<String> volatileOnShards = new HashSet<>();
        Map<String, String> failures = new LinkedHashMap<>();
        Map<String, Expression> filled = new HashMap<>();
        for (String name : wanted) {
            try {
                Optional.ofNullable(expressions.defaultOf(pair(name).effective()))
                        .ifPresent(expression -> filled.put(name, expression));
            } catch (ShardgateException cannot) {
                failures.put(name, cannot.message());
            }
        }
        for (ColumnPair pair : pairs.values()) {
            ServerColumn column = pair.effective();
            boolean isFilled = wanted.contains(pair.name()) && !failures.containsKey(pair.name());
            Optional<DataType> type = column.dataType(zone);
            if (!isFilled && isVolatile(pair)) {
                volatileOnShards.add(pair.name());
            }
            String ifUnknown = required.containsKey(pair.name()) ? cannotFill(pair, failures) : null;
            if (!column.isInsertable() && !isFilled) {
                computed.add(pair.name());
                if (ifUnknown != null) {
                    throw ErrorCode.NOT_IMPLEMENTED.exception(ifUnknown);
                } else if (column.kind() == Kind.ALIAS || type.isEmpty() || !wanted.contains(pair.name())) {
                    continue;
                }
            }
            // A column that the gateway cannot read is read as text, only to notice that the producer has sent it.
            definitions.add(ColumnDefinition.of(new Field(pair.name(), type.orElse(SimpleType.STRING)))
                    .withExpression(column.kind(), filled.get(pair.name())));
            rules.put(pair.name(), new Rule(sourceOf(pair, isFilled), sentAs(pair), ifGiven(pair), ifUnknown));
        }
        return new TableColumns(
                definitions,
                ColumnIds.assign(definitions, Map.of()),
                new ColumnHandover(rules, computed, volatileOnShards, canMask),
                zone);
    }

    private Set<String> wantedForThemselves() {
        Set<String> wanted = new LinkedHashSet<>(required.keySet());
        for (ColumnPair pair : pairs.values()) {
            String name = pair.name();
            ServerColumn local = pair.local();
            if (local == null || local.kind() == Kind.ALIAS || local.kind() == Kind.EPHEMERAL) {
                continue;
            }
            boolean isSendable = pair.isPassedOn() || (!pair.effective().isInsertable() && isSameOnShard(pair));
            if (pair.isPassedOn() && !isSameOnShard(pair)) {
                required.putIfAbsent(name, "the local table declares it differently");
                wanted.add(name);
            } else if (isSendable && isVolatile(pair)) {
                if (partitionInputs.contains(name)) {
                    required.putIfAbsent(name, "a resend could otherwise reach another partition");
                }
                wanted.add(name);
            } else if (!isSendable && local.isVolatile() && partitionInputs.contains(name)) {
                throw ErrorCode.NOT_IMPLEMENTED.exception("The partition depends on column " + name
                        + ", which the local table fills from the clock or by chance. Declare it alike in both tables");
            }
        }
        return wanted;
    }

    /** Whether the shard would give an omitted value what the gateway's declaration gives it. */
    private boolean isSameOnShard(ColumnPair pair) {
        Boolean known = sameOnShard.putIfAbsent(pair.name(), true);
        if (known != null) {
            return known;
        }
        boolean isSame = pair.isDeclaredAlike(zone)
                && inputsOf(pair)
                        .allMatch(input ->
                                (input.isPassedOn() && input.effective().kind() == Kind.DEFAULT)
                                        ? input.hasSameType(zone)
                                        : isSameOnShard(input)
                                                && (input.isPassedOn()
                                                        || !input.effective().isInsertable()));
        sameOnShard.put(pair.name(), isSame);
        return isSame;
    }

    /** A stored input that is volatile gets filled itself, so only the others make their readers volatile. */
    private boolean isVolatile(ColumnPair pair) {
        Set<String> unstored = ColumnPair.closure(Set.of(pair.name()), name -> {
            ServerColumn column = pairs.containsKey(name) ? pair(name).effective() : null;
            return column != null
                            && (name.equals(pair.name())
                                    || column.kind() == Kind.ALIAS
                                    || column.kind() == Kind.EPHEMERAL)
                    ? column
                    : null;
        });
        return pair.effective().kind() != Kind.ALIAS
                && unstored.stream().anyMatch(name -> pair(name).effective().isVolatile());
    }

    private Source sourceOf(ColumnPair pair, boolean isFilled) {
        if (pair.effective().hasExpression()) {
            return isFilled ? Source.GATEWAY : Source.SHARD;
        }
        if (pair.effective().dataType(zone).isEmpty()) {
            return Source.SHARD;
        }
        return isSameOnShard(pair) ? Source.TYPE : Source.GATEWAY;
    }

    private @Nullable DataType sentAs(ColumnPair pair) {
        ServerColumn local = pair.local();
        boolean isSent = pair.effective().isInsertable()
                ? ifGiven(pair) == null && pair.isPassedOn()
                : pair.effective().kind() == Kind.MATERIALIZED && isVolatile(pair) && isSameOnShard(pair);
        return isSent && local != null ? local.dataType(zone).orElse(null) : null;
    }

    private @Nullable String ifGiven(ColumnPair pair) {
        ServerColumn local = pair.local();
        String column = "Column " + pair.name();
        ServerColumn unreadable = pair.effective().dataType(zone).isEmpty()
                ? pair.effective()
                : pair.isPassedOn() && local != null && local.dataType(zone).isEmpty() ? local : null;
        if (unreadable != null) {
            return column + " has the type " + unreadable.type() + ", which the gateway cannot read. Leave it out, with"
                    + " a column list if the format has no names, or insert into ClickHouse directly";
        }
        if (pair.effective().kind() != Kind.DEFAULT || pair.isPassedOn()) {
            return null;
        }
        return local == null
                ? column + " is missing in the local table. Add it there, or leave it out"
                : column + " is " + local.kind() + " in the local table, and cannot be inserted. Leave it out";
    }

    private String cannotFill(ColumnPair pair, Map<String, String> failures) {
        String cause =
                ColumnPair.closure(
                                Set.of(pair.name()),
                                name -> pairs.containsKey(name) ? pair(name).effective() : null)
                        .stream()
                        .filter(failures::containsKey)
                        .map(name -> ". It cannot compute the default of " + name + ": " + failures.get(name))
                        .findFirst()
                        .orElse("");
        return "The gateway must know column " + pair.name() + ", because " + required.get(pair.name()) + cause
                + (pair.effective().isInsertable() ? ". Send the column in every row" : "");
    }

    private Set<String> withAliasInputs(Set<String> names) {
        Set<String> all = new LinkedHashSet<>();
        for (String name : names) {
            all.add(name);
            if (pair(name).effective().kind() == Kind.ALIAS) {
                all.addAll(withAliasInputs(
                        inputsOf(pair(name)).map(ColumnPair::name).collect(toSet())));
            }
        }
        return all;
    }

    private Stream<ColumnPair> inputsOf(ColumnPair pair) {
        return SqlText.of(pair.effective().expression()).names().stream()
                .filter(name -> pairs.containsKey(name) && !name.equals(pair.name()))
                .map(this::pair);
    }

    private ColumnPair pair(String name) {
        return requireNonNull(pairs.get(name));
    }
}

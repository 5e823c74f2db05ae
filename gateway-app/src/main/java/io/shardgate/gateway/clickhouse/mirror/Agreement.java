package io.shardgate.gateway.clickhouse.mirror;

import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Picks one value where servers may differ, such as a table's columns while an ALTER makes its way through a cluster.
 * The choice follows the servers that are ahead, and never moves only because a server stops or starts answering:
 *
 * <ul>
 *   <li>It changes when a server that had the chosen value gets another. A lagging server never had it, so its steps do
 *       not count, unless only servers that are down still have the chosen value.
 *   <li>A server that has no value changes nothing. The choice ends only when no server has any, which for one that is
 *       down means when it last answered.
 * </ul>
 *
 * @param before the catalog that the server which has just been read had before, if it had answered before
 * @param after the catalog that it has now
 * @param all every server's latest catalog
 * @param live those of them whose servers answer
 */
record Agreement(
        @Nullable ServerCatalog before, ServerCatalog after, List<ServerCatalog> all, List<ServerCatalog> live) {

    /** @param timeOf orders the values of servers that already differ when the gateway first meets them */
    <T> Optional<T> choose(
            Optional<T> chosen, Function<ServerCatalog, Optional<T>> valueOf, ToLongFunction<ServerCatalog> timeOf) {
        Comparator<ServerCatalog> byTime = Comparator.comparingLong(timeOf);
        Predicate<ServerCatalog> hasChosen =
                server -> chosen.isPresent() && valueOf.apply(server).equals(chosen);
        Optional<T> now = valueOf.apply(after);
        boolean leads = before == null
                ? all.stream().filter(hasChosen).allMatch(other -> byTime.compare(after, other) > 0)
                : !valueOf.apply(before).equals(now)
                        && (hasChosen.test(before) || live.stream().noneMatch(hasChosen));
        if (now.isPresent() && leads) {
            return now;
        }
        return all.stream().anyMatch(hasChosen)
                ? chosen
                : all.stream()
                        .filter(server -> valueOf.apply(server).isPresent())
                        .max(byTime)
                        .flatMap(valueOf);
    }
}

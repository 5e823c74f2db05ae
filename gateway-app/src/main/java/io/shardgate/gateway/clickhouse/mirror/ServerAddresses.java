package io.shardgate.gateway.clickhouse.mirror;

import static java.util.stream.Collectors.toSet;

import io.shardgate.gateway.clickhouse.catalog.ClusterHost;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the URL of each replica. {@code system.clusters} has only the port of the native protocol, so a replica is:
 *
 * <ol>
 *   <li>the listed URL whose server says that it is that replica;
 *   <li>else the only listed URL with its host name;
 *   <li>else its host with the first URL's scheme and port.
 * </ol>
 *
 * <p>The last two are guesses. One is not used if its server says that it is another replica, or if it would serve two.
 *
 * @param cluster a name in {@code system.clusters}, or an empty string if the URLs are the replicas of one shard
 */
record ServerAddresses(List<URI> listed, String cluster) {
    /** The hosts, if the configuration alone gives them. */
    Optional<List<ClusterHost>> fixedHosts() {
        return cluster.isEmpty()
                ? Optional.of(listed.stream()
                        .map(url -> new ClusterHost(1, 1, false, url.getHost(), url.getPort(), "", false))
                        .toList())
                : Optional.empty();
    }

    /** The cluster as this server has it, unless it lacks it or no shard of it has a weight. */
    Optional<List<ClusterHost>> hostsIn(ServerCatalog server) {
        return Optional.ofNullable(server.clusters().get(cluster))
                .filter(hosts -> hosts.stream().anyMatch(host -> host.weight() > 0))
                .map(hosts -> hosts.stream().map(ClusterHost::seenFromElsewhere).toList());
    }

    Set<URI> serversToAsk(List<ClusterHost> hosts, Map<String, ServerCatalog> catalogs) {
        Set<URI> servers = new LinkedHashSet<>(listed);
        hosts.forEach(host -> candidateFor(host, catalogs).ifPresent(servers::add));
        return servers;
    }

    /** It is empty if no URL is known to reach this replica, or can safely be taken to. */
    Optional<URI> urlOf(ClusterHost host, List<ClusterHost> hosts, Map<String, ServerCatalog> catalogs) {
        return candidateFor(host, catalogs).filter(url -> {
            Set<String> claimed = claimsOf(url, catalogs);
            return claimed.isEmpty()
                    ? hosts.stream()
                            .filter(other -> !other.address().equals(host.address()))
                            .noneMatch(other -> candidateFor(other, catalogs).equals(Optional.of(url)))
                    : claimed.contains(host.address());
        });
    }

    private Optional<URI> candidateFor(ClusterHost host, Map<String, ServerCatalog> catalogs) {
        List<URI> onHost = listed.stream()
                .filter(url -> url.getHost().equalsIgnoreCase(host.host()))
                .toList();
        return listed.stream()
                .filter(url -> claimsOf(url, catalogs).contains(host.address()))
                .findFirst()
                .or(() -> onHost.size() == 1 ? Optional.of(onHost.get(0)) : likeFirst(host.host()));
    }

    /** The replicas that the server at this URL says it is. */
    private Set<String> claimsOf(URI url, Map<String, ServerCatalog> catalogs) {
        if (cluster.isEmpty()) {
            return Set.of(url.getHost() + ":" + url.getPort());
        }
        return Stream.ofNullable(catalogs.get(url.toString()))
                .flatMap(server -> server.clusters().getOrDefault(cluster, List.of()).stream())
                .filter(ClusterHost::isLocal)
                .map(ClusterHost::address)
                .collect(toSet());
    }

    private Optional<URI> likeFirst(String host) {
        URI first = listed.get(0);
        try {
            return Optional.of(new URI(first.getScheme(), null, host, first.getPort(), null, null, null));
        } catch (URISyntaxException notHostName) {
            return Optional.empty();
        }
    }
}

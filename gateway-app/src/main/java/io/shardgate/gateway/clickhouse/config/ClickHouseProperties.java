package io.shardgate.gateway.clickhouse.config;

import io.shardgate.config.TlsContexts;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.ssl.SslBundles;

/**
 * The properties under {@code shardgate.clickhouse}.
 *
 * @param urls the HTTP addresses of some or all of the servers
 * @param cluster a name in {@code system.clusters}. If it is empty, the URLs are the replicas of one shard.
 * @param user the delivery account, which reads the system tables and inserts
 * @param sslBundle the SSL bundle for https URLs. If it is empty, the JVM's trust store is used.
 * @param tcpPorts the native port of all the URLs' servers, or that of each. If it is empty, the servers are asked.
 */
@ConfigurationProperties("shardgate.clickhouse")
public record ClickHouseProperties(
        @DefaultValue List<String> urls,
        @DefaultValue("") String cluster,
        @DefaultValue("default") String user,
        @DefaultValue("") String password,
        @DefaultValue("") String sslBundle,
        @DefaultValue List<Integer> tcpPorts) {

    public ClickHouseProperties {
        List<URI> servers = parse(urls);
        if (servers.isEmpty()) {
            throw invalid("urls is missing or empty. Set it to addresses such as http://ch1:8123, or remove all"
                    + " shardgate.clickhouse properties to use Shardgate's own nodes");
        }
        if (servers.stream().distinct().count() < servers.size()) {
            throw invalid("urls names a server twice: " + servers);
        }
        if (servers.stream().map(URI::getScheme).distinct().count() > 1) {
            throw invalid("urls mixes http and https, which would send the password in the clear to some servers");
        }
        if (!sslBundle.isEmpty()
                && servers.stream().anyMatch(url -> url.getScheme().equals("http"))) {
            throw invalid("ssl-bundle is set, but the URLs start with http://. Use https://");
        }
        if ((tcpPorts.size() > 1 && tcpPorts.size() != servers.size())
                || tcpPorts.stream().anyMatch(port -> port < 1 || port > 65_535)) {
            throw invalid("tcp-ports must be one port for all the URLs, or one for each, and not " + tcpPorts);
        }
        if (user.isEmpty() || user.contains(":")) {
            throw invalid("user cannot be empty or contain a colon");
        }
    }

    /** The URLs, each as a scheme, host and port. */
    public List<URI> servers() {
        return parse(urls);
    }

    /** The native ports that are configured, by their servers' URLs. */
    public Map<URI, Integer> tcpPortsByServer() {
        List<URI> servers = servers();
        return IntStream.range(0, tcpPorts.isEmpty() ? 0 : servers.size())
                .boxed()
                .collect(Collectors.toMap(servers::get, i -> tcpPorts.get(i % tcpPorts.size())));
    }

    Supplier<SSLContext> tls(SslBundles bundles) {
        return TlsContexts.of(bundles, sslBundle.isEmpty() ? null : sslBundle);
    }

    @Override
    public String toString() {
        return user + " at " + urls;
    }

    private static List<URI> parse(List<String> urls) {
        return urls.stream().map(ClickHouseProperties::parse).toList();
    }

    private static URI parse(String text) {
        // Such a URL may hold a password, so the message does not quote it.
        if (text.contains("@") || text.contains("?")) {
            throw invalid("urls cannot hold credentials or parameters. Set shardgate.clickhouse.user and"
                    + " shardgate.clickhouse.password");
        }
        String malformed = "urls has '" + text + "', which is not an address such as http://ch1:8123"
                + (text.contains("_") ? ". A host name cannot have an underscore" : "");
        try {
            URI url = new URI(text.strip());
            String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
            if (!List.of("http", "https").contains(scheme)
                    || url.getHost() == null
                    || url.getPort() == 0
                    || url.getPort() > 65_535
                    || url.getRawPath().length() > 1
                    || url.getFragment() != null) {
                throw invalid(malformed);
            }
            int port = url.getPort() > 0 ? url.getPort() : scheme.equals("http") ? 80 : 443;
            return new URI(scheme, null, url.getHost(), port, null, null, null);
        } catch (URISyntaxException notUrl) {
            throw invalid(malformed);
        }
    }

    private static ShardgateException invalid(String problem) {
        return ErrorCode.BAD_ARGUMENTS.exception("shardgate.clickhouse." + problem);
    }
}

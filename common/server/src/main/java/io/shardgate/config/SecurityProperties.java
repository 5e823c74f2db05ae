package io.shardgate.config;

import io.shardgate.auth.PasswordAuthenticator;
import io.shardgate.auth.PasswordHash;
import io.shardgate.auth.TableGrants;
import io.shardgate.auth.User;
import io.shardgate.auth.UserRole;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code shardgate.security} properties. They are validated only after binding, because Spring's report of a failed
 * binding prints the value, which may be a secret.
 *
 * @param allowAnonymous lets a process without users listen beyond loopback, and answer to any name
 * @param allowedHosts the only names to answer to, besides those of loopback
 * @param peerBundle the SSL bundle for calls to nodes and other gateways; the server's own unless given
 */
@ConfigurationProperties("shardgate.security")
public record SecurityProperties(
        @DefaultValue Map<String, Entry> users,
        @DefaultValue List<String> clusterSecret,
        boolean allowAnonymous,
        @DefaultValue List<String> allowedHosts,
        @Nullable String peerBundle) {

    /**
     * One configured user.
     *
     * @param password is bound only so that it can be refused. Spring would silently skip a user who had no known
     * property
     * @param tables null for all tables
     */
    record Entry(
            @DefaultValue("") String passwordHash,
            @Nullable String password,
            @DefaultValue Set<UserRole> roles,
            @Nullable List<String> tables,
            @DefaultValue QuotaProperties quota) {
        PasswordAuthenticator.Account toAccount(String name) {
            PasswordHash hash = PasswordHash.parse(passwordHash)
                    .filter(parsed -> password == null)
                    .orElseThrow(() -> ErrorCode.BAD_ARGUMENTS.exception("shardgate.security.users." + name
                            + " needs a password-hash, in bcrypt or as SHA-256 in hex, and takes no password."
                            + " The command shardgate hash-password makes one"));
            return new PasswordAuthenticator.Account(new User(name, roles, grants(name), quota.toQuota()), hash);
        }

        private TableGrants grants(String name) {
            try {
                return tables == null ? TableGrants.ALL : TableGrants.parse(tables);
            } catch (ShardgateException malformed) {
                throw malformed.withMessage("shardgate.security.users." + name + ".tables: " + malformed.message());
            }
        }

        @Override
        public String toString() {
            return roles.toString();
        }
    }

    @Override
    public String toString() {
        return users.toString();
    }
}

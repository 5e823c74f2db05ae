package io.shardgate.auth;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.security.Principal;
import java.util.Collections;
import java.util.Set;
import java.util.stream.Collectors;

/** A caller's name and roles. */
public record User(String name, Set<UserRole> roles) implements Principal {
    /** Stands for every caller where no users are configured, and for the cluster's own processes. */
    public static final User UNRESTRICTED = new User("default", Set.of(UserRole.ADMIN));

    /** A caller who gave no credentials, on a route that needs none. */
    public static final User ANONYMOUS = new User("anonymous", Set.of());

    public User {
        roles = Set.copyOf(roles);
    }

    @Override
    public String getName() {
        return name;
    }

    public boolean has(Permission permission) {
        return roles.contains(UserRole.ADMIN) || !Collections.disjoint(roles, permission.roles());
    }

    public void require(Permission permission) {
        if (!has(permission)) {
            throw accessDenied(permission);
        }
    }

    /** Returns the failure that tells this user which role the permission needs. */
    public ShardgateException accessDenied(Permission permission) {
        return ErrorCode.ACCESS_DENIED.exception(name + ": Not enough privileges. This needs the role "
                + permission.roles().stream().map(UserRole::toString).collect(Collectors.joining(" or ")));
    }
}

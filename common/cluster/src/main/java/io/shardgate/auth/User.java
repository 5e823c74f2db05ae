package io.shardgate.auth;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.TableName;
import java.security.Principal;
import java.util.Collections;
import java.util.Set;
import java.util.stream.Collectors;

/** A caller's name and rights, as they were when the caller was authenticated. */
public record User(String name, Set<UserRole> roles, TableGrants tables, Quota quota) implements Principal {
    /** Stands for every caller where no users are configured, and for the cluster's own processes. */
    public static final User UNRESTRICTED = new User("default", Set.of(UserRole.ADMIN));

    /** A caller who gave no credentials, on a route that needs none. */
    public static final User ANONYMOUS = new User("anonymous", Set.of());

    public User {
        roles = Set.copyOf(roles);
    }

    /** Creates a user with all tables and no quota. */
    public User(String name, Set<UserRole> roles) {
        this(name, roles, TableGrants.ALL, Quota.NONE);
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

    /** Whether the user's roles hold only on some tables. */
    public boolean isLimited() {
        return !tables.isAll();
    }

    /** Whether the user may know of the table. Its name must have its database. */
    public boolean sees(TableName table) {
        return tables.covers(table);
    }

    /** Whether the user may know of the database. Every cluster has {@code default} and {@code system}. */
    public boolean seesDatabase(String database) {
        return tables.coversAnyOf(database)
                || database.equals(Schema.DEFAULT_DATABASE)
                || database.equals(Schema.SYSTEM_DATABASE);
    }

    public boolean may(Permission permission, TableName table) {
        return has(permission) && sees(table);
    }

    /** Call this before the table is looked up, so that the refusal does not tell whether it exists. */
    public void require(Permission permission, TableName table) {
        require(permission);
        if (!sees(table)) {
            throw missingGrant(table.toString());
        }
    }

    /** Guards what concerns the whole cluster, and so every team's tables. */
    public void requireOnAllTables(Permission permission) {
        require(permission);
        requireAllTables();
    }

    public void requireAllTables() {
        if (isLimited()) {
            throw missingGrant("all tables");
        }
    }

    /** Returns the failure that tells this user which grant is missing. */
    public ShardgateException missingGrant(String what) {
        return ErrorCode.ACCESS_DENIED.exception(name + ": Not enough privileges. This needs a grant on " + what);
    }

    /** Returns the failure that tells this user which role the permission needs. */
    public ShardgateException accessDenied(Permission permission) {
        return ErrorCode.ACCESS_DENIED.exception(name + ": Not enough privileges. This needs the role "
                + permission.roles().stream().map(UserRole::toString).collect(Collectors.joining(" or ")));
    }
}

package io.shardgate.auth;

import java.util.List;

/** What a route, a statement or a table requires of a user. Any one of its roles grants it. */
public enum Permission {
    /** Reading names, columns and settings, which clients do before they insert. */
    DESCRIBE(UserRole.INSERT, UserRole.READ),
    INSERT(UserRole.INSERT),
    READ(UserRole.READ),
    ADMINISTER(UserRole.ADMIN);

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<UserRole> roles;

    Permission(UserRole... roles) {
        this.roles = List.of(roles);
    }

    List<UserRole> roles() {
        return roles;
    }
}

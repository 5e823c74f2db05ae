package io.shardgate.auth;

import java.util.List;

/** What a route, a statement or a table asks of its user: any one of some roles. */
public enum Permission {
    /** Names, columns and settings, which clients ask for before they insert. */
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

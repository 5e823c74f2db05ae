package io.shardgate.auth;

import java.util.Locale;

/** A role that the configuration gives to a user.  It holds on the tables that the user is granted. */
public enum UserRole {
    INSERT,
    READ,
    /** Includes the other roles. */
    ADMIN;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

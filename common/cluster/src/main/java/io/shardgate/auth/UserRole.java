package io.shardgate.auth;

import java.util.Locale;

public enum UserRole {
    INSERT,
    READ,
    /** Includes the others. */
    ADMIN;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

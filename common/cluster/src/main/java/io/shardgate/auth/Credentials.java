package io.shardgate.auth;

/** A name and a password, as a caller gave them. */
public record Credentials(String name, String password) {
    @Override
    public String toString() {
        return name;
    }
}

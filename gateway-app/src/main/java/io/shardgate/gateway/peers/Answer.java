package io.shardgate.gateway.peers;

import static java.util.Objects.requireNonNull;

import io.shardgate.error.ShardgateException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one gateway has answered to a call, or why it has not. */
public final class Answer<A> {
    private final Gateway gateway;
    private final @Nullable A value;
    private final @Nullable ShardgateException failure;
    private final boolean isSilent;

    private Answer(Gateway gateway, @Nullable A value, @Nullable ShardgateException failure, boolean isSilent) {
        this.isSilent = isSilent;
        this.gateway = gateway;
        this.value = value;
        this.failure = failure;
    }

    static <A> Answer<A> of(Gateway gateway, A value) {
        return new Answer<>(gateway, value, null, false);
    }

    static <A> Answer<A> failed(Gateway gateway, ShardgateException failure) {
        return new Answer<>(gateway, null, failure, false);
    }

    static <A> Answer<A> silent(Gateway gateway, ShardgateException why) {
        return new Answer<>(gateway, null, why, true);
    }

    /** Whether the failure is that no answer came. */
    boolean isSilent() {
        return isSilent;
    }

    public Gateway gateway() {
        return gateway;
    }

    /** Returns the value, or throws the failure. */
    public A value() {
        if (failure != null) {
            throw failure;
        }
        return requireNonNull(value);
    }

    public Optional<ShardgateException> failure() {
        return Optional.ofNullable(failure);
    }
}

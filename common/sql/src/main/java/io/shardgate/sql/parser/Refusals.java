package io.shardgate.sql.parser;

import io.shardgate.error.ShardgateException;
import java.util.function.Consumer;
import org.antlr.v4.runtime.Token;

/**
 * Receives the parts of a statement that Shardgate lacks, where the statement still makes sense without them. Normally
 * the first one is thrown. A caller that collects them instead gets the statement without those parts.
 */
record Refusals(Consumer<ShardgateException> receiver) {
    static final Refusals THROWN = new Refusals(refusal -> {
        throw refusal;
    });

    void add(Token at, ShardgateException refusal) {
        receiver.accept(FailFastParser.located(at, refusal));
    }
}

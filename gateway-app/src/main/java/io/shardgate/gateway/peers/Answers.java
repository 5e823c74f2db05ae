package io.shardgate.gateway.peers;

import static java.util.stream.Collectors.joining;

import io.shardgate.error.ShardgateException;
import java.util.List;

/** The answers of all gateways to one call, in the order of the gateways' names. */
public record Answers<A>(List<Answer<A>> each) {
    /** The answers of those that have not failed. The caller must make the others' failures known. */
    public List<Answer<A>> answered() {
        return each.stream().filter(answer -> answer.failure().isEmpty()).toList();
    }

    /** Returns all answers, or throws the first failure with the messages of all. */
    public List<Answer<A>> orThrow() {
        List<ShardgateException> failures =
                each.stream().flatMap(answer -> answer.failure().stream()).toList();
        if (failures.isEmpty()) {
            return each;
        }
        throw failures.get(0)
                .withMessage(failures.stream()
                        .map(ShardgateException::message)
                        .distinct()
                        .collect(joining(". ")));
    }

    /** As {@link #orThrow()}, but the user may have asked to do without the gateways that do not answer. */
    public List<Answer<A>> orThrow(IfUnavailable policy) {
        if (policy.skips() || each.stream().noneMatch(Answer::isSilent)) {
            return new Answers<>(
                            each.stream().filter(answer -> !answer.isSilent()).toList())
                    .orThrow();
        }
        try {
            return orThrow();
        } catch (ShardgateException failure) {
            throw failure.withMessage(failure.message() + ". To do without it this time, set " + policy.how());
        }
    }
}

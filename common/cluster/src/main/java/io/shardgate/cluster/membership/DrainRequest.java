package io.shardgate.cluster.membership;

import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Asks every gateway to deliver what it has queued for some local tables, and collects their answers.
 *
 * @param tables every name under which a gateway may have queued their rows
 * @param erases whether the gateways also remove the delivered rows from their disks
 */
public record DrainRequest(UUID id, List<TableName> tables, boolean erases, List<Answer> answers) {
    /** @param failures why the gateway could not deliver some of the rows. It is empty if all are stored. */
    public record Answer(UUID gateway, List<String> failures) {}

    public Optional<Answer> answerOf(UUID gateway) {
        return answers.stream()
                .filter(answer -> answer.gateway().equals(gateway))
                .findAny();
    }

    DrainRequest with(Answer answer) {
        return new DrainRequest(
                id,
                tables,
                erases,
                Stream.concat(answers.stream(), Stream.of(answer)).toList());
    }
}

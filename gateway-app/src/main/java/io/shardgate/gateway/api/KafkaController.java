package io.shardgate.gateway.api;

import io.shardgate.auth.User;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.gateway.kafka.KafkaIngestion;
import io.shardgate.gateway.kafka.delivery.Decisions;
import io.shardgate.gateway.kafka.status.ConsumerReport;
import io.shardgate.gateway.peers.Answer;
import io.shardgate.gateway.peers.Answers;
import io.shardgate.gateway.peers.AtGateway;
import io.shardgate.gateway.peers.GatewayCall;
import io.shardgate.gateway.peers.Gateways;
import io.shardgate.gateway.peers.IfUnavailable;
import io.shardgate.http.RequestUser;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.type.TypeReference;

/** The REST routes that show the Kafka partitions of all gateways, and let a paused one go on. */
@RestController
class KafkaController {
    record Choice(String id, Decisions.Decision decision) {}

    private final GatewayCall<User, List<ConsumerReport>> consumers;
    private final GatewayCall<Choice, Boolean> decide;

    KafkaController(KafkaIngestion sources, Decisions decisions, Gateways gateways) {
        consumers = gateways.register(
                "consumers", User.class, new TypeReference<>() {}, user -> ConsumerReport.of(sources.statuses(), user));
        decide = gateways.register(
                "decide-pause",
                Choice.class,
                new TypeReference<>() {},
                choice -> decisions.decide(choice.id(), choice.decision()));
    }

    @GetMapping("/api/v1/kafka/consumers")
    List<AtGateway<ConsumerReport>> consumers(
            @RequestParam(defaultValue = "false") boolean skipUnavailable, HttpServletRequest request) {
        return AtGateway.rowsOf(
                consumers.onAll(RequestUser.of(request)).orThrow(IfUnavailable.byParameter(skipUnavailable)),
                rows -> rows);
    }

    @PostMapping("/api/v1/kafka/paused/{id}/resend")
    @ResponseStatus(HttpStatus.ACCEPTED)
    void resend(@PathVariable String id) {
        decide(new Choice(id, Decisions.Decision.RESEND));
    }

    @PostMapping("/api/v1/kafka/paused/{id}/skip")
    @ResponseStatus(HttpStatus.ACCEPTED)
    void skip(@PathVariable String id) {
        decide(new Choice(id, Decisions.Decision.SKIP));
    }

    private void decide(Choice choice) {
        Answers<Boolean> answers = decide.onAll(choice);
        if (answers.answered().stream().noneMatch(Answer::value)) {
            answers.orThrow();
            throw ErrorCode.BAD_ARGUMENTS
                    .exception("No Kafka partition is paused at '" + choice.id() + "'. Take the ID from a pause_reason")
                    .withKind(ErrorKind.NOT_FOUND);
        }
    }
}

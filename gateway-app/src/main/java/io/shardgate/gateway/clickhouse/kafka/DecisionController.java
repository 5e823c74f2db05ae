package io.shardgate.gateway.clickhouse.kafka;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.gateway.config.backend.BackEnd;
import io.shardgate.gateway.config.backend.ConditionalOnBackEnd;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The REST routes by which an operator lets a paused Kafka partition go on. */
@RestController
@ConditionalOnBackEnd(BackEnd.CLICKHOUSE)
@RequestMapping("/api/v1/kafka/paused/{id}")
class DecisionController {
    private final Decisions decisions;

    DecisionController(Decisions decisions) {
        this.decisions = decisions;
    }

    @PostMapping("/resend")
    @ResponseStatus(HttpStatus.ACCEPTED)
    void resend(@PathVariable String id) {
        decide(id, Decisions.Decision.RESEND);
    }

    @PostMapping("/skip")
    @ResponseStatus(HttpStatus.ACCEPTED)
    void skip(@PathVariable String id) {
        decide(id, Decisions.Decision.SKIP);
    }

    private void decide(String id, Decisions.Decision decision) {
        if (!decisions.decide(id, decision)) {
            throw ErrorCode.BAD_ARGUMENTS
                    .exception("No Kafka partition of this gateway is paused at '" + id
                            + "'. Take the ID from a pause_reason, and ask the gateway that gave it")
                    .withKind(ErrorKind.NOT_FOUND);
        }
    }
}

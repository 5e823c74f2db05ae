package io.shardgate.gateway.peers;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.json.JsonMapper;

/**
 * One operation that every gateway can be asked to do. Its request and its answer travel as JSON, or as they are if
 * they are bytes. This gateway's own part is a plain method call.
 */
public final class GatewayCall<Q, A> {
    static final JsonMapper JSON = JsonMapper.builder().build();

    /** Does the operation on this gateway. The caller's rights are checked where the call starts. */
    @FunctionalInterface
    public interface Handler<Q, A> {
        A answer(Q request) throws IOException;
    }

    private final Gateways gateways;
    private final String name;
    private final Class<Q> requestType;
    private final JavaType answerType;
    private final Handler<Q, A> handler;

    GatewayCall(Gateways gateways, String name, Class<Q> requestType, JavaType answerType, Handler<Q, A> handler) {
        this.gateways = gateways;
        this.name = name;
        this.requestType = requestType;
        this.answerType = answerType;
        this.handler = handler;
    }

    /** Calls all gateways at once, and waits for each for as long as it shows that it is alive. */
    public Answers<A> onAll(Q request) {
        return onAll(request, Deadline.NEVER);
    }

    /** Calls all gateways at once, and gives up on the others after the timeout. */
    public Answers<A> onAll(Q request, Duration timeout) {
        return onAll(request, Deadline.after(timeout));
    }

    /** Calls one gateway, and throws its failure. */
    public A on(Gateway gateway, Q request) {
        if (gateway.id().equals(gateways.self().id())) {
            return own(request).value();
        }
        return answerOf(gateways.start(gateway, name, JSON.writeValueAsBytes(request), Deadline.NEVER))
                .value();
    }

    byte[] serve(byte[] request) throws IOException {
        A answer = handler.answer(JSON.readValue(request, requestType));
        return answer instanceof byte[] bytes ? bytes : JSON.writeValueAsBytes(answer);
    }

    private Answers<A> onAll(Q request, Deadline deadline) {
        List<Gateway> others = gateways.toCall();
        byte[] body = others.isEmpty() ? new byte[0] : JSON.writeValueAsBytes(request);
        List<RemoteCall> calls = others.stream()
                .map(other -> gateways.start(other, name, body, deadline))
                .toList();
        Answer<A> own = own(request);
        List<Answer<A>> answers = new ArrayList<>();
        for (RemoteCall call : calls) {
            Answer<A> answer = answerOf(call);
            if (!answer.isSilent() || call.gateway().mayHoldRows()) {
                answers.add(answer);
            }
        }
        // Among several gateways, a failure must say where it was.
        answers.add(own.failure()
                .filter(failure -> !answers.isEmpty())
                .map(failure -> Answer.<A>failed(own.gateway(), RemoteCall.at(own.gateway(), failure)))
                .orElse(own));
        answers.sort(Comparator.comparing(answer -> answer.gateway().name()));
        gateways.whyOthersAreUnknown()
                .ifPresent(why ->
                        answers.add(Answer.silent(new Gateway(new UUID(0, 0), "", Gateway.State.ACTIVE, 0), why)));
        return new Answers<>(answers);
    }

    private Answer<A> own(Q request) {
        try {
            return Answer.of(gateways.self(), handler.answer(request));
        } catch (IOException | RuntimeException failure) {
            return Answer.failed(gateways.self(), ShardgateException.of(failure));
        }
    }

    @SuppressWarnings("unchecked")
    private Answer<A> answerOf(RemoteCall call) {
        try {
            byte[] bytes = call.await();
            return Answer.of(
                    call.gateway(),
                    answerType.hasRawClass(byte[].class) ? (A) bytes : JSON.readValue(bytes, answerType));
        } catch (ShardgateException failure) {
            return call.isSilent() ? Answer.silent(call.gateway(), failure) : Answer.failed(call.gateway(), failure);
        } catch (JacksonException unreadable) {
            return Answer.failed(
                    call.gateway(),
                    ErrorCode.NETWORK_ERROR.exception(
                            "The answer of gateway " + call.gateway().name() + " cannot be read: "
                                    + unreadable.getOriginalMessage(),
                            unreadable));
        }
    }
}

package io.shardgate.gateway.peers;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import java.util.function.Function;

/** A row of a list that covers all gateways. In JSON it is the row's own fields, and {@code gateway}. */
public record AtGateway<T>(@JsonUnwrapped T row, String gateway) {
    /** Joins the lists that the gateways have answered. */
    public static <A, T> List<AtGateway<T>> rowsOf(List<Answer<A>> answers, Function<A, List<T>> rows) {
        return answers.stream()
                .flatMap(answer -> rows.apply(answer.value()).stream()
                        .map(row -> new AtGateway<>(row, answer.gateway().name())))
                .toList();
    }
}

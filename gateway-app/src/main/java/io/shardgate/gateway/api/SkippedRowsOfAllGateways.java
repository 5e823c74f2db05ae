package io.shardgate.gateway.api;

import io.shardgate.gateway.peers.Answer;
import io.shardgate.gateway.peers.Answers;
import io.shardgate.gateway.peers.Gateway;
import io.shardgate.gateway.peers.GatewayCall;
import io.shardgate.gateway.peers.Gateways;
import io.shardgate.insert.skipped.SkippedRowArchive;
import io.shardgate.insert.skipped.SkippedRowEntry;
import io.shardgate.insert.skipped.SkippedRowSelection;
import io.shardgate.insert.skipped.SkippedRowStore;
import io.shardgate.insert.skipped.SkippedRowTotals;
import io.shardgate.insert.skipped.SlicedInputStream;
import java.io.InputStream;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.stereotype.Component;
import tools.jackson.core.type.TypeReference;

/** Answers for the bad rows that any gateway has kept. */
@Component
final class SkippedRowsOfAllGateways implements SkippedRowArchive {
    /** The console polls the lists, and must not hang with a gateway. */
    private static final Duration LIST_TIMEOUT = Duration.ofSeconds(2);

    private final Gateways gateways;
    private final GatewayCall<Gateways.Nothing, List<SkippedRowTotals>> totals;
    private final GatewayCall<SkippedRowSelection, List<SkippedRowEntry>> list;
    private final GatewayCall<SkippedRowSelection, List<SkippedRowTotals>> discard;
    private final GatewayCall<Slice, byte[]> read;

    record Slice(String id, long offset) {}

    SkippedRowsOfAllGateways(Gateways gateways, SkippedRowStore own) {
        this.gateways = gateways;
        totals = gateways.register(
                "skipped-totals", Gateways.Nothing.class, new TypeReference<>() {}, nothing -> own.totals());
        list = gateways.register("skipped-list", SkippedRowSelection.class, new TypeReference<>() {}, own::list);
        discard =
                gateways.register("skipped-discard", SkippedRowSelection.class, new TypeReference<>() {}, own::discard);
        read = gateways.register(
                "skipped-read", Slice.class, new TypeReference<>() {}, slice -> own.read(slice.id(), slice.offset()));
    }

    @Override
    public Gathered<SkippedRowTotals> totals() {
        return gathered(totals.onAll(Gateways.Nothing.NOTHING, LIST_TIMEOUT));
    }

    @Override
    public Gathered<SkippedRowEntry> list(SkippedRowSelection selection) {
        return gathered(list.onAll(selection, LIST_TIMEOUT));
    }

    /** A gateway with empty queues need not answer a call. It may have skipped rows all the same, so it is named here. */
    @Override
    public Gathered<SkippedRowTotals> discard(SkippedRowSelection selection) {
        Answers<List<SkippedRowTotals>> answers = discard.onAll(selection);
        Gathered<SkippedRowTotals> gone = gathered(answers);
        Stream<SilentGateway> leftOut = gateways.others().stream()
                .filter(other -> answers.each().stream()
                        .noneMatch(answer -> answer.gateway().id().equals(other.id())))
                .map(other -> new SilentGateway(
                        other.name(),
                        "Gateway " + other.name()
                                + " has shut down, and its data folder keeps any skipped rows that it had"));
        return new Gathered<>(
                gone.items(),
                Stream.concat(gone.silentGateways().stream(), leftOut).toList());
    }

    @Override
    public InputStream open(String id) {
        Gateway holder = list.onAll(SkippedRowSelection.ofId(id), LIST_TIMEOUT).answered().stream()
                .filter(answer -> !answer.value().isEmpty())
                .max(Comparator.comparingLong(answer -> answer.value().get(0).keptRows()))
                .map(Answer::gateway)
                .orElseThrow(() -> SkippedRowStore.notFound(id));
        return new SlicedInputStream(offset -> read.on(holder, new Slice(id, offset)));
    }

    private static <T> Gathered<T> gathered(Answers<List<T>> answers) {
        return new Gathered<>(
                answers.answered().stream()
                        .flatMap(answer -> answer.value().stream())
                        .toList(),
                answers.each().stream()
                        .flatMap(answer -> answer.failure().stream()
                                .map(failure ->
                                        new SilentGateway(answer.gateway().name(), failure.message())))
                        .toList());
    }
}

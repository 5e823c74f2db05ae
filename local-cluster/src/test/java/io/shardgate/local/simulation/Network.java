package io.shardgate.local.simulation;

import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.Replica;
import io.shardgate.dedup.IdChunk;
import io.shardgate.disk.Disk;
import io.shardgate.error.ShardgateException;
import io.shardgate.local.simulation.world.Dice;
import io.shardgate.local.simulation.world.Fault;
import io.shardgate.local.simulation.world.Loop;
import io.shardgate.node.part.PartFiles;
import io.shardgate.node.replication.IdPage;
import io.shardgate.node.replication.PartStream;
import io.shardgate.node.replication.PeerLink;
import io.shardgate.node.reweighting.IdAnswer;
import io.shardgate.node.reweighting.IdQuery;
import io.shardgate.node.reweighting.ShardLink;
import io.shardgate.node.state.Part;
import io.shardgate.node.store.Inventory;
import io.shardgate.peer.NoAnswerException;
import io.shardgate.peer.Transport;
import io.shardgate.wire.Batch;
import io.shardgate.wire.BatchReply;
import io.shardgate.wire.Outcome;
import io.shardgate.work.Deadline;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.function.Function;

/** Carries the wire formats' bytes to nodes, and loses, delays and repeats them. */
final class Network implements Transport, ShardLink {
    /** A sender has long given up on a request that is this late. */
    static final Duration LATEST = Duration.ofSeconds(12);

    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final double MISHAP = 0.04;

    private final Loop loop;
    private final Dice dice;
    private final Map<String, Machine<ShardNode>> nodes;

    private interface Route {
        void serve(ShardNode node, InputStream request, OutputStream reply) throws IOException;
    }

    Network(Loop loop, Dice dice, Map<String, Machine<ShardNode>> nodes) {
        this.loop = loop;
        this.dice = dice;
        this.nodes = nodes;
    }

    @Override
    public List<Outcome> send(Replica replica, Batch batch) throws NoAnswerException {
        byte[] answer = call(replica, batch::writeTo, (node, request, reply) -> {
            List<Outcome> outcomes = node.ingest().take(Batch.read(request, heapBytes -> {}));
            dice.note(replica.name() + " answers "
                    + batch.items().stream().map(Batch.Item::number).toList() + " of "
                    + batch.source().toString().substring(0, 4) + ", floor " + batch.floor() + ", with "
                    + outcomes.stream()
                            .map(each -> each instanceof Outcome.Failure failure
                                    ? failure.getClass().getSimpleName() + " "
                                            + failure.reason().code()
                                    : each)
                            .toList());
            reply.write(new BatchReply(outcomes).encode());
        });
        return BatchReply.decode(answer).outcomes();
    }

    @Override
    public IdAnswer ask(Replica replica, IdQuery query) {
        IdAnswer answer = IdAnswer.decode(ask(
                replica,
                out -> out.write(query.encode()),
                (node, request, reply) -> reply.write(IdQuery.decode(request.readAllBytes())
                        .answer(node.stores())
                        .encode())));
        dice.note(replica.name() + " is asked in epoch " + query.epoch() + " and finds " + answer.findings());
        return answer;
    }

    PeerLink linkFor(PartFiles files) {
        return new PeerLink() {
            @Override
            public void push(Replica peer, List<Part> parts) {
                ask(
                        peer,
                        out -> PartStream.serve(parts, files, out),
                        (node, request, reply) -> PartStream.read(
                                request, node.stores().replicated().files()));
            }

            @Override
            public int fetch(Replica peer, List<Part> parts) {
                byte[] found = ask(
                        peer,
                        out -> {},
                        (node, request, reply) -> PartStream.serve(
                                parts, node.stores().replicated().files(), reply));
                try {
                    return PartStream.read(new ByteArrayInputStream(found), files);
                } catch (IOException failure) {
                    throw ShardgateException.of(failure);
                }
            }

            @Override
            public List<IdChunk> ids(Replica peer, IdPage.Request wanted) {
                return IdPage.read(ask(
                        peer,
                        out -> out.write(wanted.encode()),
                        (node, request, reply) -> reply.write(IdPage.serve(
                                IdPage.Request.decode(request.readAllBytes()),
                                node.stores().replicated().ledger()))));
            }

            @Override
            public Inventory inventory(Replica peer) {
                return Inventory.decode(ask(
                        peer,
                        out -> {},
                        (node, request, reply) -> reply.write(
                                Inventory.of(node.stores().replicated()).encode())));
            }
        };
    }

    private byte[] ask(Replica peer, Disk.Content body, Route route) {
        try {
            return call(peer, body, route);
        } catch (NoAnswerException silence) {
            throw silence.catalogued();
        }
    }

    private byte[] call(Replica to, Disk.Content body, Route route) throws NoAnswerException {
        Machine<ShardNode> machine = nodes.get(to.name());
        if (machine.running().isEmpty()) {
            Deadline.pause(Duration.ofMillis(1));
            throw new NoAnswerException(NoAnswerException.Kind.UNREACHABLE, "Cannot connect to " + to, null);
        }
        byte[] request = bytesOf(body);
        Function<ShardNode, byte[]> handler =
                node -> bytesOf(reply -> route.serve(node, new ByteArrayInputStream(request), reply));
        CompletableFuture<CompletableFuture<byte[]>> answer = new CompletableFuture<>();
        if (!dice.strikes(Fault.LOST_REQUEST, MISHAP, machine)) {
            Duration delay = dice.strikes(Fault.LATE_REQUEST, MISHAP, machine) ? dice.upTo(LATEST) : Duration.ZERO;
            boolean losesReply = dice.strikes(Fault.LOST_REPLY, MISHAP, machine);
            loop.after(
                    delay,
                    loop.outside(),
                    () -> machine.serve(handler)
                            .filter(served -> !losesReply)
                            .ifPresent(served -> served.whenComplete((reply, failure) -> answer.complete(served))
                                    .isDone()));
        }
        if (dice.strikes(Fault.REPEATED_REQUEST, MISHAP, machine)) {
            loop.after(dice.upTo(LATEST), loop.outside(), () -> machine.serve(handler));
        }
        return await(answer, to);
    }

    private static byte[] await(Future<CompletableFuture<byte[]>> answer, Replica from) throws NoAnswerException {
        try {
            return Deadline.after(PATIENCE)
                    .await(answer)
                    .orElseThrow(() ->
                            new NoAnswerException(NoAnswerException.Kind.TOO_SLOW, "No answer from " + from, null))
                    .join();
        } catch (CompletionException failure) {
            if (failure.getCause() instanceof ShardgateException refusal) {
                throw refusal;
            }
            throw new NoAnswerException(NoAnswerException.Kind.CUT_OFF, from + " died", failure);
        }
    }

    private static byte[] bytesOf(Disk.Content content) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            content.writeTo(bytes);
        } catch (IOException failure) {
            throw ShardgateException.of(failure);
        }
        return bytes.toByteArray();
    }
}

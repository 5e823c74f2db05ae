package io.shardgate.simulation;

import static org.awaitility.Awaitility.await;

import io.shardgate.client.BatchTransport;
import io.shardgate.client.NoResponseException;
import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Deadline;
import io.shardgate.dedup.BlockIdChunk;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import io.shardgate.node.part.PartStorage;
import io.shardgate.node.replication.BlockIdPage;
import io.shardgate.node.replication.PartStream;
import io.shardgate.node.replication.ReplicationClient;
import io.shardgate.node.reweighting.BlockIdAnswer;
import io.shardgate.node.reweighting.BlockIdQuery;
import io.shardgate.node.reweighting.BlockIdQueryClient;
import io.shardgate.node.state.Part;
import io.shardgate.node.store.PartInventory;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.BatchReply;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.testkit.runtime.EventLoop;
import io.shardgate.testkit.runtime.Fault;
import io.shardgate.testkit.runtime.FaultInjector;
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
final class SimulatedNetwork implements BatchTransport, BlockIdQueryClient {
    /** A sender has long given up on a request that is this late. */
    static final Duration LATEST = Duration.ofSeconds(12);

    private static final Duration PATIENCE = Duration.ofSeconds(2);
    private static final double MISHAP = 0.04;

    private final EventLoop loop;
    private final FaultInjector faults;
    private final Map<String, Machine<SimulatedNode>> nodes;

    private interface Route {
        void serve(SimulatedNode node, InputStream request, OutputStream reply) throws IOException;
    }

    SimulatedNetwork(EventLoop loop, FaultInjector faults, Map<String, Machine<SimulatedNode>> nodes) {
        this.loop = loop;
        this.faults = faults;
        this.nodes = nodes;
    }

    @Override
    public List<PieceOutcome> send(Replica replica, Batch batch) throws NoResponseException {
        byte[] answer = call(replica, batch::writeTo, (node, request, reply) -> {
            List<PieceOutcome> outcomes = node.ingest().write(Batch.read(request, heapBytes -> {}));
            faults.record(replica.name() + " answers "
                    + batch.items().stream().map(Batch.Item::number).toList() + " of "
                    + batch.source().toString().substring(0, 4) + ", floor " + batch.floor() + ", with "
                    + outcomes.stream()
                            .map(each -> each instanceof PieceOutcome.Failure failure
                                    ? failure.getClass().getSimpleName() + " "
                                            + failure.reason().code()
                                    : each)
                            .toList());
            reply.write(new BatchReply(outcomes).encode());
        });
        return BatchReply.decode(answer).outcomes();
    }

    @Override
    public BlockIdAnswer ask(Replica replica, BlockIdQuery query) {
        BlockIdAnswer answer = BlockIdAnswer.decode(ask(
                replica,
                out -> out.write(query.encode()),
                (node, request, reply) -> reply.write(BlockIdQuery.decode(request.readAllBytes())
                        .answer(node.stores())
                        .encode())));
        faults.record(replica.name() + " is asked in epoch " + query.epoch() + " and finds " + answer.results());
        return answer;
    }

    ReplicationClient linkFor(PartStorage files) {
        return new ReplicationClient() {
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
            public List<BlockIdChunk> ids(Replica peer, BlockIdPage.Request wanted) {
                return BlockIdPage.read(ask(
                        peer,
                        out -> out.write(wanted.encode()),
                        (node, request, reply) -> reply.write(BlockIdPage.serve(
                                BlockIdPage.Request.decode(request.readAllBytes()),
                                node.stores().replicated().stateMachine()))));
            }

            @Override
            public PartInventory inventory(Replica peer) {
                return PartInventory.decode(ask(
                        peer,
                        out -> {},
                        (node, request, reply) -> reply.write(
                                PartInventory.of(node.stores().replicated()).encode())));
            }
        };
    }

    private byte[] ask(Replica peer, DurableFiles.Content body, Route route) {
        try {
            return call(peer, body, route);
        } catch (NoResponseException silence) {
            throw silence.toShardgateException();
        }
    }

    private byte[] call(Replica to, DurableFiles.Content body, Route route) throws NoResponseException {
        Machine<SimulatedNode> machine = nodes.get(to.name());
        if (machine.running().isEmpty()) {
            Deadline.sleep(Duration.ofMillis(1));
            throw new NoResponseException(NoResponseException.Kind.UNREACHABLE, "Cannot connect to " + to, null);
        }
        byte[] request = bytesOf(body);
        Function<SimulatedNode, byte[]> handler =
                node -> bytesOf(reply -> route.serve(node, new ByteArrayInputStream(request), reply));
        CompletableFuture<CompletableFuture<byte[]>> answer = new CompletableFuture<>();
        if (!faults.injects(Fault.LOST_REQUEST, MISHAP, machine)) {
            Duration delay = faults.injects(Fault.LATE_REQUEST, MISHAP, machine) ? faults.upTo(LATEST) : Duration.ZERO;
            boolean losesReply = faults.injects(Fault.LOST_REPLY, MISHAP, machine);
            loop.after(
                    delay,
                    loop.outside(),
                    () -> machine.serve(handler)
                            .filter(served -> !losesReply)
                            .ifPresent(served -> served.whenComplete((reply, failure) -> answer.complete(served))
                                    .isDone()));
        }
        if (faults.injects(Fault.REPEATED_REQUEST, MISHAP, machine)) {
            loop.after(faults.upTo(LATEST), loop.outside(), () -> machine.serve(handler));
        }
        return await(answer, to);
    }

    private static byte[] await(Future<CompletableFuture<byte[]>> answer, Replica from) throws NoResponseException {
        try {
            return Deadline.after(PATIENCE)
                    .await(answer)
                    .orElseThrow(() ->
                            new NoResponseException(NoResponseException.Kind.TOO_SLOW, "No answer from " + from, null))
                    .join();
        } catch (CompletionException failure) {
            if (failure.getCause() instanceof ShardgateException refusal) {
                throw refusal;
            }
            throw new NoResponseException(NoResponseException.Kind.CUT_OFF, from + " died", failure);
        }
    }

    private static byte[] bytesOf(DurableFiles.Content content) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try {
            content.writeTo(bytes);
        } catch (IOException failure) {
            throw ShardgateException.of(failure);
        }
        return bytes.toByteArray();
    }
}

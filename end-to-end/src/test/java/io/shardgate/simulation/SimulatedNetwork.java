package io.shardgate.simulation;

import io.shardgate.client.BatchTransport;
import io.shardgate.client.CommandTransport;
import io.shardgate.client.NoResponseException;
import io.shardgate.cluster.Replica;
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
import io.shardgate.testkit.runtime.FakeNetwork;
import io.shardgate.testkit.runtime.FaultInjector;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** Carries each request between processes over the {@link FakeNetwork}, in its real wire format. */
final class SimulatedNetwork implements BatchTransport, BlockIdQueryClient, CommandTransport {
    private final FakeNetwork network;
    private final FaultInjector faults;
    private final Map<String, Machine<SimulatedNode>> nodes;

    private int commandsSent;

    private interface Route {
        void serve(SimulatedNode node, InputStream request, OutputStream reply) throws IOException;
    }

    SimulatedNetwork(EventLoop loop, FaultInjector faults, Map<String, Machine<SimulatedNode>> nodes) {
        network = new FakeNetwork(loop, faults);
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

    @Override
    public byte[] send(Replica replica, String route, byte[] command, BooleanSupplier shouldCancel)
            throws NoResponseException {
        commandsSent++;
        return call(
                replica,
                out -> out.write(command),
                (node, request, reply) -> reply.write(node.routes().get(route).serve(request.readAllBytes())));
    }

    int commandsSent() {
        return commandsSent;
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
        byte[] request = bytesOf(body);
        return network.call(
                machine, node -> bytesOf(reply -> route.serve(node, new ByteArrayInputStream(request), reply)));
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

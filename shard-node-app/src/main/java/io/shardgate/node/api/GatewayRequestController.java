package io.shardgate.node.api;

import io.shardgate.block.BlockSource;
import io.shardgate.client.InternalRoutes;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.interpreter.QueryInterpreter;
import io.shardgate.interpreter.Session;
import io.shardgate.node.command.NodeCommandExecutor;
import io.shardgate.node.ingest.IngestService;
import io.shardgate.node.partition.PartitionCommandExecutor;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.BatchReply;
import io.shardgate.protocol.PartitionReport;
import io.shardgate.protocol.PartitionRequest;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.protocol.QueryResultStream;
import io.shardgate.protocol.ShardCommand;
import io.shardgate.protocol.ShardQuery;
import io.shardgate.sql.parser.SqlParser;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** The internal routes that gateways call, to deliver batches and to run queries and commands. */
@RestController
class GatewayRequestController {
    private static final int MAX_DOCUMENT_BYTES = 64 << 20;

    private final AddresseeCheck addressee;
    private final IngestService ingest;
    private final MemoryBudget memory;
    private final QueryInterpreter queries;
    private final NodeCommandExecutor commands;
    private final PartitionCommandExecutor partitions;

    GatewayRequestController(
            AddresseeCheck addressee,
            IngestService ingest,
            MemoryBudget memory,
            QueryInterpreter queries,
            NodeCommandExecutor commands,
            PartitionCommandExecutor partitions) {
        this.addressee = addressee;
        this.ingest = ingest;
        this.memory = memory;
        this.queries = queries;
        this.commands = commands;
        this.partitions = partitions;
    }

    @PostMapping(InternalRoutes.BATCHES)
    void batch(HttpServletRequest request, HttpServletResponse response) throws IOException {
        List<MemoryBudget.Reservation> reserved = new ArrayList<>(1);
        List<PieceOutcome> outcomes;
        try {
            outcomes = ingest.write(Batch.read(
                    addressee.bodyOf(request),
                    heapBytes -> reserved.add(memory.reserve(IngestService.HEAP_COPIES_PER_PIECE * heapBytes))));
        } finally {
            reserved.forEach(MemoryBudget.Reservation::close);
        }
        byte[] reply = new BatchReply(outcomes).encode();
        response.setContentLength(reply.length);
        response.getOutputStream().write(reply);
    }

    @PostMapping(InternalRoutes.QUERIES)
    void query(HttpServletRequest request, HttpServletResponse response) throws IOException {
        ShardQuery query = ShardQuery.FORMAT.read(addressee.bodyOf(request).readNBytes(MAX_DOCUMENT_BYTES));
        try (BlockSource result =
                queries.select(SqlParser.select(query.sql()), Session.DEFAULT.withSettings(query.settings()))) {
            QueryResultStream.write(result, response.getOutputStream());
        }
    }

    @PostMapping(InternalRoutes.PARTITIONS)
    void partitions(HttpServletRequest request, HttpServletResponse response) throws IOException {
        PartitionRequest asked =
                PartitionRequest.FORMAT.read(addressee.bodyOf(request).readNBytes(MAX_DOCUMENT_BYTES));
        response.getOutputStream().write(PartitionReport.FORMAT.write(partitions.handle(asked)));
    }

    @PostMapping(InternalRoutes.COMMANDS)
    void command(HttpServletRequest request) throws IOException {
        commands.run(ShardCommand.decode(addressee.bodyOf(request).readNBytes(MAX_DOCUMENT_BYTES)));
    }
}

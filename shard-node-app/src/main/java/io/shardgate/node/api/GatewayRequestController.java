package io.shardgate.node.api;

import io.shardgate.block.BlockSource;
import io.shardgate.client.InternalRoutes;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.http.RequestTracking;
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
import io.shardgate.querylog.QueryOrigin;
import io.shardgate.querylog.StatementFacts;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.parser.SqlParser;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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
    private final RequestTracking tracking;
    private final NodeCommandExecutor commands;
    private final PartitionCommandExecutor partitions;

    GatewayRequestController(
            AddresseeCheck addressee,
            IngestService ingest,
            MemoryBudget memory,
            QueryInterpreter queries,
            RequestTracking tracking,
            NodeCommandExecutor commands,
            PartitionCommandExecutor partitions) {
        this.addressee = addressee;
        this.ingest = ingest;
        this.memory = memory;
        this.queries = queries;
        this.tracking = tracking;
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
        Select select = SqlParser.select(query.sql());
        QueryOrigin origin = new QueryOrigin(
                Objects.requireNonNullElse(query.user(), ""),
                request.getRemoteAddr(),
                request.getRemotePort(),
                QueryOrigin.HTTP,
                QueryOrigin.newQueryId(),
                Objects.requireNonNullElse(query.initialQueryId(), ""),
                "");
        tracking.track(request, origin, StatementFacts.shardPart(query.sql(), select, query.settings()), tracker -> {
            try (BlockSource result = queries.select(
                    select, Session.DEFAULT.withSettings(query.settings()).withTracker(tracker))) {
                QueryResultStream.write(result, response.getOutputStream());
            }
            return response;
        });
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

package io.shardgate.gateway.console;

import io.shardgate.auth.User;
import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.delivery.admin.ParkedGroup;
import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin.ParkedPieceStatus;
import io.shardgate.gateway.delivery.admin.QueueStatus;
import io.shardgate.gateway.delivery.background.SenderSupervisor;
import io.shardgate.gateway.kafka.status.ConsumerReport;
import io.shardgate.gateway.peers.Answer;
import io.shardgate.gateway.peers.Answers;
import io.shardgate.gateway.peers.AtGateway;
import io.shardgate.gateway.peers.Gateway;
import io.shardgate.gateway.peers.GatewayCall;
import io.shardgate.gateway.peers.Gateways;
import io.shardgate.http.RequestUser;
import io.shardgate.insert.Receipt;
import io.shardgate.schema.DistributedTable;
import jakarta.servlet.http.HttpServletRequest;
import java.time.Clock;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.type.TypeReference;

/**
 * The route that the console polls. It asks only the other gateways, and those briefly, so it answers even when they,
 * the shards or ZooKeeper are down.
 */
@RestController
class OverviewController {
    private static final Duration TIMEOUT = Duration.ofMillis(1500);

    private final Clock clock;
    private final ClusterView cluster;
    private final SenderSupervisor senders;
    private final Gateways gateways;
    private final GatewayCall<Request, GatewayView> views;

    record Request(User user, long after) {}

    /** @param time in epoch milliseconds */
    record Overview(
            long time,
            List<GatewayState> gateways,
            List<IngestHistory.Sample> samples,
            List<AtGateway<GatewayView.UnhealthyComponent>> troubles,
            List<TableSends> tables,
            List<AtGateway<QueueStatus>> queues,
            ParkedSummary parked,
            ParkedSummary inDoubt,
            List<ParkedGroup> parkedGroups,
            List<AtGateway<ConsumerReport>> consumers) {}

    /** @param error why the overview lacks this gateway's part, or null */
    record GatewayState(
            UUID id,
            String name,
            String url,
            boolean isSelf,
            @Nullable String error,
            List<IngestHistory.Sample> samples,
            List<AtGateway<GatewayView.UnhealthyComponent>> troubles) {}

    /** A Distributed table. It has no queue before its first insert, but its sends can be stopped. */
    record TableSends(String database, String table, boolean isBlocked) {}

    record ParkedSummary(int pieces, long rows, List<AtGateway<ParkedPieceStatus>> oldest) {}

    OverviewController(
            Clock clock, ClusterView cluster, SenderSupervisor senders, Gateways gateways, GatewayViews own) {
        this.clock = clock;
        this.cluster = cluster;
        this.senders = senders;
        this.gateways = gateways;
        views = gateways.register(
                "overview",
                Request.class,
                new TypeReference<>() {},
                request -> own.viewFor(request.user(), request.after()));
    }

    /** @param after the time of the last sample that the caller has */
    @GetMapping("/api/v1/overview")
    Overview overview(@RequestParam(defaultValue = "0") long after, HttpServletRequest request) {
        User user = RequestUser.of(request);
        Answers<GatewayView> all = views.onAll(new Request(user, after), TIMEOUT);
        List<Answer<GatewayView>> answers = all.answered();
        List<ParkedGroup> groups =
                ParkedGroup.merged(answers.stream().flatMap(answer -> answer.value().parkedGroups().stream()));
        List<AtGateway<ParkedPieceStatus>> oldest = AtGateway.rowsOf(answers, GatewayView::oldestPieces);
        return new Overview(
                clock.millis(),
                all.each().stream().map(this::stateOf).toList(),
                IngestHistory.sum(
                        answers.stream().map(answer -> answer.value().samples()).toList(), after),
                AtGateway.rowsOf(answers, GatewayView::troubles),
                tablesFor(user),
                AtGateway.rowsOf(answers, GatewayView::queues),
                summaryOf(Receipt.State.PARKED, groups, oldest),
                summaryOf(Receipt.State.IN_DOUBT, groups, oldest),
                groups,
                AtGateway.rowsOf(answers, GatewayView::consumers));
    }

    private GatewayState stateOf(Answer<GatewayView> answer) {
        Gateway gateway = answer.gateway();
        String error = answer.failure().map(ShardgateException::message).orElse(null);
        return new GatewayState(
                gateway.id(),
                gateway.name(),
                gateway.url(),
                gateway.id().equals(gateways.self().id()),
                error,
                error == null ? answer.value().samples() : List.of(),
                error == null ? AtGateway.rowsOf(List.of(answer), GatewayView::troubles) : List.of());
    }

    private List<TableSends> tablesFor(User user) {
        try {
            return cluster.schema().all(DistributedTable.class).stream()
                    .map(DistributedTable::name)
                    .filter(user::sees)
                    .map(name -> new TableSends(name.database(), name.table(), senders.areStopped(name)))
                    .toList();
        } catch (ShardgateException notJoined) {
            // The troubles say that this gateway does not know its cluster yet.
            return List.of();
        }
    }

    private static ParkedSummary summaryOf(
            Receipt.State state, List<ParkedGroup> groups, List<AtGateway<ParkedPieceStatus>> oldest) {
        List<ParkedGroup> own =
                groups.stream().filter(group -> group.state() == state).toList();
        return new ParkedSummary(
                own.stream().mapToInt(ParkedGroup::pieces).sum(),
                own.stream().mapToLong(ParkedGroup::rows).sum(),
                oldest.stream()
                        .filter(piece -> piece.row().state() == state)
                        .sorted(Comparator.comparing(AtGateway::row, ParkedPieceStatus.OLDEST_FIRST))
                        .limit(GatewayView.SHOWN_PIECES)
                        .toList());
    }
}

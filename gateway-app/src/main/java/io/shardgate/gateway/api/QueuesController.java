package io.shardgate.gateway.api;

import io.shardgate.auth.User;
import io.shardgate.auth.ViewFailures;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.delivery.admin.AllQueues;
import io.shardgate.gateway.delivery.admin.QueueStatus;
import io.shardgate.gateway.peers.AtGateway;
import io.shardgate.gateway.peers.IfUnavailable;
import io.shardgate.http.RequestUser;
import io.shardgate.sql.ast.TableName;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.function.BiConsumer;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The REST routes that list the queues of all gateways, and that flush, stop and start those of one table. */
@RestController
@RequestMapping("/api/v1/queues")
class QueuesController {
    private final AllQueues queues;

    QueuesController(AllQueues queues) {
        this.queues = queues;
    }

    @GetMapping
    List<AtGateway<QueueStatus>> list(
            @RequestParam(defaultValue = "false") boolean skipUnavailable, HttpServletRequest request) {
        return queues.statuses(RequestUser.of(request), IfUnavailable.byParameter(skipUnavailable));
    }

    @PostMapping("/{database}/{table}/flush")
    List<AtGateway<QueueStatus>> flush(
            @PathVariable String database,
            @PathVariable String table,
            @RequestParam(defaultValue = "false") boolean skipUnavailable,
            HttpServletRequest request) {
        return statusesAfter(queues::flush, new TableName(database, table), skipUnavailable, RequestUser.of(request));
    }

    @PostMapping("/{database}/{table}/stop")
    List<AtGateway<QueueStatus>> stop(
            @PathVariable String database,
            @PathVariable String table,
            @RequestParam(defaultValue = "false") boolean skipUnavailable,
            HttpServletRequest request) {
        return statusesAfter(
                (name, policy) -> queues.switchSends(name, true, policy),
                new TableName(database, table),
                skipUnavailable,
                RequestUser.of(request));
    }

    @PostMapping("/{database}/{table}/start")
    List<AtGateway<QueueStatus>> start(
            @PathVariable String database,
            @PathVariable String table,
            @RequestParam(defaultValue = "false") boolean skipUnavailable,
            HttpServletRequest request) {
        return statusesAfter(
                (name, policy) -> queues.switchSends(name, false, policy),
                new TableName(database, table),
                skipUnavailable,
                RequestUser.of(request));
    }

    private List<AtGateway<QueueStatus>> statusesAfter(
            BiConsumer<TableName, IfUnavailable> action, TableName table, boolean skipUnavailable, User user) {
        IfUnavailable policy = IfUnavailable.byParameter(skipUnavailable);
        try {
            action.accept(table, policy);
        } catch (ShardgateException failure) {
            throw ViewFailures.shownTo(user, failure);
        }
        return queues.statuses(user, policy).stream()
                .filter(status -> status.row().tableName().equals(table))
                .toList();
    }
}

package io.shardgate.gateway.api;

import io.shardgate.gateway.delivery.admin.QueueAdmin;
import io.shardgate.gateway.delivery.admin.QueueStatus;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.function.Consumer;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** The REST routes that list the gateway's queues, and that flush, stop and start those of one table. */
@RestController
@RequestMapping("/api/v1/queues")
class QueuesController {
    private final QueueAdmin queues;

    QueuesController(QueueAdmin queues) {
        this.queues = queues;
    }

    @GetMapping
    List<QueueStatus> list() {
        return queues.statuses();
    }

    @PostMapping("/{database}/{table}/flush")
    List<QueueStatus> flush(@PathVariable String database, @PathVariable String table) {
        return statusesAfter(queues::flush, new TableName(database, table));
    }

    @PostMapping("/{database}/{table}/stop")
    List<QueueStatus> stop(@PathVariable String database, @PathVariable String table) {
        return statusesAfter(queues::stop, new TableName(database, table));
    }

    @PostMapping("/{database}/{table}/start")
    List<QueueStatus> start(@PathVariable String database, @PathVariable String table) {
        return statusesAfter(queues::start, new TableName(database, table));
    }

    private List<QueueStatus> statusesAfter(Consumer<TableName> action, TableName table) {
        action.accept(table);
        return queues.statuses().stream()
                .filter(status -> new TableName(status.database(), status.table()).equals(table))
                .toList();
    }
}

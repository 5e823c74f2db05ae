package io.shardgate.gateway.api;

import io.shardgate.gateway.config.backend.BackEnd;
import io.shardgate.gateway.config.backend.ConditionalOnBackEnd;
import io.shardgate.gateway.coordination.WeightChangeCoordinator;
import java.util.Set;
import java.util.UUID;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The REST routes that let an admin unblock a change of the nodes' weights. */
@RestController
@ConditionalOnBackEnd(BackEnd.NODES)
class WeightChangeController {
    private final WeightChangeCoordinator coordinator;
    private final ClusterController reports;

    WeightChangeController(WeightChangeCoordinator coordinator, ClusterController reports) {
        this.coordinator = coordinator;
        this.reports = reports;
    }

    @PostMapping("/api/v1/cluster/weights/force")
    ClusterController.ClusterReport forceWeights(@RequestParam(defaultValue = "") Set<Integer> withoutShard) {
        coordinator.forceWeights(withoutShard);
        return reports.cluster();
    }

    @DeleteMapping("/api/v1/cluster/gateways/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void forgetGateway(@PathVariable UUID id) {
        coordinator.forgetGateway(id);
    }
}

package io.shardgate.gateway.api;

import io.shardgate.gateway.config.backend.BackEnd;
import io.shardgate.gateway.config.backend.ConditionalOnBackEnd;
import io.shardgate.gateway.coordination.WeightChangeCoordinator;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Set;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The REST route that lets an admin unblock a change of the nodes' weights. */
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
    ClusterController.ClusterReport forceWeights(
            @RequestParam(defaultValue = "") Set<Integer> withoutShard, HttpServletRequest request) {
        coordinator.forceWeights(withoutShard);
        return reports.cluster(request);
    }
}

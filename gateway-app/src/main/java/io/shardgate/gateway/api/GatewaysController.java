package io.shardgate.gateway.api;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.gateway.coordination.WeightChangeCoordinator;
import io.shardgate.gateway.peers.Gateways;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The REST route that lets an admin give up a gateway which is gone for good. */
@RestController
class GatewaysController {
    private static final Logger LOG = LoggerFactory.getLogger(GatewaysController.class);

    private final Gateways gateways;
    private final ObjectProvider<WeightChangeCoordinator> coordinator;

    /** @param coordinator exists only with Shardgate's own nodes */
    GatewaysController(Gateways gateways, ObjectProvider<WeightChangeCoordinator> coordinator) {
        this.gateways = gateways;
        this.coordinator = coordinator;
    }

    @DeleteMapping("/api/v1/cluster/gateways/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void forget(@PathVariable UUID id) {
        if (gateways.answers(id)) {
            throw ErrorCode.BAD_ARGUMENTS
                    .exception("Gateway " + id + " is alive. Retire it instead")
                    .withKind(ErrorKind.CONFLICT);
        }
        WeightChangeCoordinator ofNodes = coordinator.getIfAvailable();
        boolean hadReport = ofNodes != null && ofNodes.forgetGateway(id);
        if (!gateways.forget(id) && !hadReport) {
            throw ErrorCode.BAD_ARGUMENTS
                    .exception("No gateway has the ID " + id)
                    .withKind(ErrorKind.NOT_FOUND);
        }
        LOG.warn("An operator gave up gateway {}, and whatever it had queued", id);
    }
}

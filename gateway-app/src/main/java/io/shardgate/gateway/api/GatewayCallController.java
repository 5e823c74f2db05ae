package io.shardgate.gateway.api;

import io.shardgate.client.InternalRoutes;
import io.shardgate.gateway.peers.Gateways;
import io.shardgate.gateway.peers.HttpGatewayTransport;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;

/** The internal route at which another gateway asks this one for its part of an answer. */
@RestController
class GatewayCallController {
    private final Gateways gateways;

    GatewayCallController(Gateways gateways) {
        this.gateways = gateways;
    }

    @PostMapping(HttpGatewayTransport.ROUTE + "{call}")
    byte[] serve(
            @PathVariable String call,
            @RequestHeader(InternalRoutes.ADDRESSEE_HEADER) String addressee,
            HttpServletRequest request)
            throws IOException {
        return gateways.serve(addressee, call, request.getInputStream().readAllBytes());
    }
}

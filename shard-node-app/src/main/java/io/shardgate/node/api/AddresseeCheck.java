package io.shardgate.node.api;

import io.shardgate.client.InternalRoutes;
import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ErrorCode;
import io.shardgate.io.DataFolder;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import org.springframework.stereotype.Component;

/** Refuses an internal request that was meant for another replica, as happens when an address has been reused. */
@Component
class AddresseeCheck {
    private final ClusterView cluster;
    private final DataFolder.Owner self;

    AddresseeCheck(ClusterView cluster, DataFolder.Owner self) {
        this.cluster = cluster;
        this.self = self;
    }

    /** Returns the request's body, or throws if the request is not for this replica. */
    InputStream bodyOf(HttpServletRequest request) throws IOException {
        String own = InternalRoutes.addressee(cluster.topology().id(), self.shard(), self.replica());
        if (!own.equals(request.getHeader(InternalRoutes.ADDRESSEE_HEADER))) {
            throw ErrorCode.NETWORK_ERROR.exception("This address now belongs to " + self);
        }
        return request.getInputStream();
    }
}

package io.shardgate.node.api;

import io.shardgate.client.InternalRoutes;
import io.shardgate.node.log.CommitLog;
import io.shardgate.node.mutation.MutationService;
import io.shardgate.protocol.MutationCall;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** The internal route on which mutations are begun, awaited and killed. */
@RestController
class MutationController {
    private final AddresseeCheck addressee;
    private final MutationService mutations;

    MutationController(AddresseeCheck addressee, MutationService mutations) {
        this.addressee = addressee;
        this.mutations = mutations;
    }

    @PostMapping(InternalRoutes.MUTATIONS)
    void call(HttpServletRequest request) throws IOException {
        mutations.run(MutationCall.decode(addressee.bodyOf(request).readNBytes(CommitLog.MAX_ENTRY_BYTES)));
    }
}

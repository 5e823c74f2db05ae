package io.shardgate.node.api;

import io.shardgate.client.InternalRoutes;
import io.shardgate.node.replication.BlockIdPage;
import io.shardgate.node.replication.PartStream;
import io.shardgate.node.reweighting.BlockIdQuery;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.PartInventory;
import io.shardgate.node.store.TableStore;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** The internal routes that other nodes call, to exchange parts and block IDs. */
@RestController
class PeerRequestController {
    private static final int MAX_LIST_BYTES = 1 << 20;
    private static final int MAX_QUERY_BYTES = 64 << 20;

    private final AddresseeCheck addressee;
    private final NodeStores stores;
    private final TableStore store;

    PeerRequestController(AddresseeCheck addressee, NodeStores stores) {
        this.addressee = addressee;
        this.stores = stores;
        store = stores.replicated();
    }

    @PostMapping(InternalRoutes.PUSH)
    void push(HttpServletRequest request, HttpServletResponse response) throws IOException {
        PartStream.read(addressee.bodyOf(request), store.files());
        response.setContentLength(0);
    }

    @PostMapping(InternalRoutes.FETCH)
    void fetch(HttpServletRequest request, HttpServletResponse response) throws IOException {
        PartInventory wanted = PartInventory.decode(addressee.bodyOf(request).readNBytes(MAX_LIST_BYTES));
        PartStream.serve(wanted.parts(), store.files(), response.getOutputStream());
    }

    @PostMapping(InternalRoutes.INVENTORY)
    void inventory(HttpServletRequest request, HttpServletResponse response) throws IOException {
        addressee.bodyOf(request).close();
        response.getOutputStream().write(PartInventory.of(store).encode());
    }

    @PostMapping(InternalRoutes.FETCH_IDS)
    void fetchIds(HttpServletRequest request, HttpServletResponse response) throws IOException {
        BlockIdPage.Request wanted =
                BlockIdPage.Request.decode(addressee.bodyOf(request).readNBytes(MAX_LIST_BYTES));
        response.getOutputStream().write(BlockIdPage.serve(wanted, store.stateMachine()));
    }

    @PostMapping(InternalRoutes.FIND_IDS)
    void findIds(HttpServletRequest request, HttpServletResponse response) throws IOException {
        BlockIdQuery query = BlockIdQuery.decode(addressee.bodyOf(request).readNBytes(MAX_QUERY_BYTES));
        response.getOutputStream().write(query.answer(stores).encode());
    }
}

package io.shardgate.node.api;

import io.shardgate.http.DirectRoute;
import io.shardgate.node.replication.IdPage;
import io.shardgate.node.replication.PartStream;
import io.shardgate.node.reweighting.IdQuery;
import io.shardgate.node.store.Inventory;
import io.shardgate.node.store.Store;
import io.shardgate.node.store.Stores;
import io.shardgate.peer.InternalRoutes;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Parts and block IDs, to and from other nodes. */
@RestController
class PeerRoutes {
    private static final int MAX_LIST_BYTES = 1 << 20;
    private static final int MAX_QUERY_BYTES = 64 << 20;

    private final Addressee addressee;
    private final Stores stores;
    private final Store store;

    PeerRoutes(Addressee addressee, Stores stores) {
        this.addressee = addressee;
        this.stores = stores;
        store = stores.replicated();
    }

    @Bean
    DirectRoute pushRoute() {
        return new DirectRoute(
                InternalRoutes.PUSH, (request, response) -> PartStream.read(addressee.bodyOf(request), store.files()));
    }

    @PostMapping(InternalRoutes.FETCH)
    void fetch(HttpServletRequest request, HttpServletResponse response) throws IOException {
        Inventory wanted = Inventory.decode(addressee.bodyOf(request).readNBytes(MAX_LIST_BYTES));
        PartStream.serve(wanted.parts(), store.files(), response.getOutputStream());
    }

    @PostMapping(InternalRoutes.INVENTORY)
    void inventory(HttpServletRequest request, HttpServletResponse response) throws IOException {
        addressee.bodyOf(request).close();
        response.getOutputStream().write(Inventory.of(store).encode());
    }

    @PostMapping(InternalRoutes.FETCH_IDS)
    void fetchIds(HttpServletRequest request, HttpServletResponse response) throws IOException {
        IdPage.Request wanted = IdPage.Request.decode(addressee.bodyOf(request).readNBytes(MAX_LIST_BYTES));
        response.getOutputStream().write(IdPage.serve(wanted, store.ledger()));
    }

    @PostMapping(InternalRoutes.FIND_IDS)
    void findIds(HttpServletRequest request, HttpServletResponse response) throws IOException {
        IdQuery query = IdQuery.decode(addressee.bodyOf(request).readNBytes(MAX_QUERY_BYTES));
        response.getOutputStream().write(query.answer(stores).encode());
    }
}

package io.shardgate.gateway.delivery.admin;

import io.shardgate.auth.User;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.gateway.delivery.background.ReceiptStore;
import io.shardgate.gateway.peers.Gateway;
import io.shardgate.gateway.peers.GatewayCall;
import io.shardgate.gateway.peers.Gateways;
import io.shardgate.insert.Receipt;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import tools.jackson.core.type.TypeReference;

/** Finds a receipt at the gateway that issued it, which its ID tells. So no other gateway's outage matters. */
public final class AllReceipts {
    record Lookup(User user, UUID id) {}

    private final Gateways gateways;
    private final GatewayCall<Lookup, Optional<Receipt>> find;

    public AllReceipts(ReceiptStore own, Gateways gateways) {
        this.gateways = gateways;
        find = gateways.register(
                "receipt", Lookup.class, new TypeReference<>() {}, lookup -> own.findFor(lookup.user(), lookup.id()));
    }

    public Receipt find(User user, UUID id) {
        return issuerOf(id)
                .flatMap(issuer -> find.on(issuer, new Lookup(user, id)))
                .orElseThrow(() -> ErrorCode.BAD_ARGUMENTS
                        .exception("There is no receipt " + id + ". A gateway keeps its last " + ReceiptStore.MAX_KEPT
                                + " for " + ReceiptStore.KEPT_FOR.toMinutes()
                                + " minutes. The rows do not depend on it")
                        .withKind(ErrorKind.NOT_FOUND));
    }

    private Optional<Gateway> issuerOf(UUID id) {
        if (ReceiptStore.isIssuedBy(gateways.self().id(), id)) {
            return Optional.of(gateways.self());
        }
        List<Gateway> others = gateways.others();
        Optional<Gateway> issuer = others.stream()
                .filter(other -> ReceiptStore.isIssuedBy(other.id(), id))
                .findAny()
                // The IDs of an older release tell nothing, so such a gateway may have any receipt.
                .or(() -> others.stream()
                        .filter(other -> other.state() == Gateway.State.OLDER_RELEASE)
                        .findAny());
        if (issuer.isEmpty() && !gateways.isListCurrent()) {
            throw ErrorCode.KEEPER_EXCEPTION.exception("No gateway that this one knows has issued the receipt " + id
                    + ", and ZooKeeper cannot be asked for others");
        }
        return issuer;
    }
}

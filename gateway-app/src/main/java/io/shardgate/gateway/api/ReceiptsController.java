package io.shardgate.gateway.api;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.gateway.delivery.background.ReceiptStore;
import io.shardgate.insert.Receipt;
import java.util.UUID;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** The REST route at which a producer looks up what has become of a queued insert. */
@RestController
class ReceiptsController {
    private final ReceiptStore receipts;

    ReceiptsController(ReceiptStore receipts) {
        this.receipts = receipts;
    }

    @GetMapping("/api/v1/inserts/{id}")
    Receipt receipt(@PathVariable UUID id) {
        return receipts.find(id)
                .orElseThrow(() -> ErrorCode.BAD_ARGUMENTS
                        .exception("This gateway has no receipt " + id + ". It keeps its last " + ReceiptStore.MAX_KEPT
                                + " for " + ReceiptStore.KEPT_FOR.toMinutes()
                                + " minutes, and not across a restart. The rows do not depend on it")
                        .withKind(ErrorKind.NOT_FOUND));
    }
}

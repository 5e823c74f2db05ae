package io.shardgate.gateway.api;

import io.shardgate.gateway.delivery.admin.AllReceipts;
import io.shardgate.http.RequestUser;
import io.shardgate.insert.Receipt;
import jakarta.servlet.http.HttpServletRequest;
import java.util.UUID;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** The REST route at which a producer looks up what has become of a queued insert, whichever gateway took it. */
@RestController
class ReceiptsController {
    private final AllReceipts receipts;

    ReceiptsController(AllReceipts receipts) {
        this.receipts = receipts;
    }

    @GetMapping("/api/v1/inserts/{id}")
    Receipt receipt(@PathVariable UUID id, HttpServletRequest request) {
        return receipts.find(RequestUser.of(request), id);
    }
}

package io.shardgate.gateway.api;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.format.registry.OutputFormat;
import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin;
import io.shardgate.settings.StatementSettings;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** The REST routes for parked pieces, which are queued rows that a shard has refused, and for batches that are in doubt. */
@RestController
@RequestMapping("/api/v1/parked")
class ParkedController {
    private final ParkedPieceAdmin parked;

    ParkedController(ParkedPieceAdmin parked) {
        this.parked = parked;
    }

    @GetMapping
    List<ParkedPieceAdmin.ParkedPieceStatus> list() {
        return parked.list();
    }

    /** Exports a piece in a format that an insert accepts, so that its rows can be corrected and sent again. */
    @GetMapping("/{id}/rows")
    void rows(
            @PathVariable String id,
            @RequestParam(defaultValue = "JSONEachRow") String format,
            HttpServletResponse response)
            throws IOException {
        OutputFormat output = OutputFormat.named(format);
        Block rows = parked.rows(id);
        response.setContentType(output.contentType());
        output.write(BlockSource.of(rows), response.getOutputStream(), StatementSettings.DEFAULTS);
    }

    @PostMapping("/replay")
    ParkedPieceAdmin.ReplayResult replay() throws IOException {
        return parked.replay();
    }

    @PostMapping("/{id}/resend")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void resend(@PathVariable String id, @RequestParam(defaultValue = "true") boolean deduplicate) throws IOException {
        parked.resend(id, deduplicate);
    }

    @PostMapping("/{id}/stored")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void declareStored(@PathVariable String id) throws IOException {
        parked.declareStored(id);
    }

    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void discard(@PathVariable String id, @RequestParam(defaultValue = "false") boolean force) throws IOException {
        parked.discard(id, force);
    }
}

package io.shardgate.gateway.api;

import io.shardgate.block.Block;
import io.shardgate.error.ErrorCode;
import io.shardgate.format.registry.OutputFormat;
import io.shardgate.gateway.delivery.admin.AllParkedPieces;
import io.shardgate.gateway.delivery.admin.AllParkedPieces.Action;
import io.shardgate.gateway.delivery.admin.ParkedGroup;
import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin;
import io.shardgate.gateway.delivery.admin.ParkedRowsExport;
import io.shardgate.gateway.peers.AtGateway;
import io.shardgate.gateway.peers.IfUnavailable;
import io.shardgate.http.RequestUser;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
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
    private final AllParkedPieces parked;

    ParkedController(AllParkedPieces parked) {
        this.parked = parked;
    }

    @GetMapping
    ResponseEntity<List<AtGateway<ParkedPieceAdmin.ParkedPieceStatus>>> list(
            @RequestParam(required = false) @Nullable String group,
            @RequestParam(defaultValue = "0") int offset,
            @RequestParam(defaultValue = "" + Integer.MAX_VALUE) int limit,
            @RequestParam(defaultValue = "false") boolean skipUnavailable,
            HttpServletRequest request) {
        if (offset < 0 || limit < 0) {
            throw ErrorCode.BAD_ARGUMENTS.exception("offset and limit cannot be negative");
        }
        AllParkedPieces.Page<AtGateway<ParkedPieceAdmin.ParkedPieceStatus>> page =
                parked.list(RequestUser.of(request), group, offset, limit, IfUnavailable.byParameter(skipUnavailable));
        return ResponseEntity.ok()
                .header("X-Total-Count", Integer.toString(page.total()))
                .body(page.items());
    }

    @GetMapping("/groups")
    List<ParkedGroup> groups(
            @RequestParam(defaultValue = "false") boolean skipUnavailable, HttpServletRequest request) {
        return parked.groups(RequestUser.of(request), IfUnavailable.byParameter(skipUnavailable));
    }

    /** Exports a piece in a format that an insert accepts, so that its rows can be corrected and sent again. */
    @GetMapping("/{id}/rows")
    void rows(
            @PathVariable String id,
            @RequestParam(defaultValue = "JSONEachRow") String format,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        OutputFormat output = OutputFormat.named(format);
        Block rows = parked.rows(RequestUser.of(request), id);
        response.setContentType(output.contentType());
        ParkedRowsExport.write(rows, output, response.getOutputStream());
    }

    @PostMapping("/replay")
    ParkedPieceAdmin.ReplayResult replay(
            @RequestParam(defaultValue = "false") boolean skipUnavailable, HttpServletRequest request) {
        return parked.replay(RequestUser.of(request), IfUnavailable.byParameter(skipUnavailable));
    }

    @PostMapping("/{id}/resend")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void resend(
            @PathVariable String id,
            @RequestParam(defaultValue = "true") boolean deduplicate,
            HttpServletRequest request) {
        parked.decide(RequestUser.of(request), id, deduplicate ? Action.RESEND : Action.RESEND_WITHOUT_DEDUPLICATION);
    }

    @PostMapping("/{id}/stored")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void declareStored(@PathVariable String id, HttpServletRequest request) {
        parked.decide(RequestUser.of(request), id, Action.DECLARE_STORED);
    }

    @DeleteMapping("/{id}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void discard(
            @PathVariable String id, @RequestParam(defaultValue = "false") boolean force, HttpServletRequest request) {
        parked.decide(RequestUser.of(request), id, force ? Action.DISCARD_BY_FORCE : Action.DISCARD);
    }

    @DeleteMapping
    ParkedPieceAdmin.DiscardResult discardGroup(
            @RequestParam String group,
            @RequestParam Instant until,
            @RequestParam(defaultValue = "false") boolean force,
            @RequestParam(defaultValue = "false") boolean skipUnavailable,
            HttpServletRequest request) {
        return parked.discardGroup(
                RequestUser.of(request), group, until, force, IfUnavailable.byParameter(skipUnavailable));
    }
}

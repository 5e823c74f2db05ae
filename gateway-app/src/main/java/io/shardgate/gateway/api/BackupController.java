package io.shardgate.gateway.api;

import io.shardgate.backup.BackupManifest;
import io.shardgate.backup.BackupSource;
import io.shardgate.backup.RestorePlan;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.backup.BackupCoordinator;
import io.shardgate.gateway.backup.RestoreCoordinator;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** The REST routes behind {@code shardgate backup} and {@code shardgate restore}. Files pass through as streams. */
@RestController
class BackupController {
    private final Optional<BackupCoordinator> backups;
    private final Optional<RestoreCoordinator> restores;

    /** There are no coordinators in front of ClickHouse. */
    BackupController(Optional<BackupCoordinator> backups, Optional<RestoreCoordinator> restores) {
        this.backups = backups;
        this.restores = restores;
    }

    @PostMapping("/api/v1/backups")
    void beginBackup(
            @RequestParam String database,
            @RequestParam(defaultValue = "false") boolean skipUndelivered,
            HttpServletResponse response)
            throws IOException {
        writeJson(backups().begin(database, skipUndelivered).encode(), response);
    }

    @PutMapping("/api/v1/backups/{id}")
    void renewLease(@PathVariable UUID id) {
        backups().updateLease(new BackupSource.LeaseRequest(id, false));
    }

    @DeleteMapping("/api/v1/backups/{id}")
    void endLease(@PathVariable UUID id) {
        backups().updateLease(new BackupSource.LeaseRequest(id, true));
    }

    @GetMapping("/api/v1/backups/{id}/file")
    void readFile(
            @PathVariable UUID id,
            @RequestParam int shard,
            @RequestParam String replica,
            @RequestParam String path,
            HttpServletResponse response)
            throws IOException {
        response.setContentType(MediaType.APPLICATION_OCTET_STREAM_VALUE);
        backups().read(shard, replica, new BackupSource.ReadRequest(id, path), response.getOutputStream());
    }

    @PostMapping("/api/v1/restores")
    void beginRestore(@RequestParam Optional<Long> start, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        RestorePlan plan = restores()
                .begin(
                        BackupManifest.read(request.getInputStream()),
                        start.map(OptionalLong::of).orElseGet(OptionalLong::empty));
        writeJson(RestorePlan.FORMAT.write(plan), response);
    }

    @PostMapping("/api/v1/restores/file")
    void receiveFile(@RequestParam int shard, @RequestParam String replica, HttpServletRequest request)
            throws IOException {
        restores().receive(shard, replica, request.getInputStream(), request.getContentLengthLong());
    }

    @PostMapping("/api/v1/restores/finish")
    void finishRestore(@RequestParam long start, HttpServletRequest request) throws IOException {
        restores().finish(BackupManifest.read(request.getInputStream()), start);
    }

    @DeleteMapping("/api/v1/restores")
    void abandonRestore(@RequestParam String database) {
        restores().abandon(database);
    }

    private BackupCoordinator backups() {
        return backups.orElseThrow(BackupController::notOurShards);
    }

    private RestoreCoordinator restores() {
        return restores.orElseThrow(BackupController::notOurShards);
    }

    private static ShardgateException notOurShards() {
        return ErrorCode.NOT_IMPLEMENTED.exception(
                "This gateway's shards are ClickHouse servers. Flush the gateways, and use ClickHouse's own BACKUP and RESTORE statements");
    }

    private static void writeJson(byte[] json, HttpServletResponse response) throws IOException {
        response.setContentType(MediaType.APPLICATION_JSON_VALUE);
        response.setContentLength(json.length);
        response.getOutputStream().write(json);
    }
}

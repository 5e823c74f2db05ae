package io.shardgate.node.api;

import io.shardgate.backup.BackupManifest;
import io.shardgate.backup.BackupSource;
import io.shardgate.backup.RestoreTarget;
import io.shardgate.backup.StoreRestore;
import io.shardgate.backup.StoreSnapshot;
import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.client.InternalRoutes;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** The internal routes that gateways call to take and to restore backups. */
@RestController
class BackupRequestController {
    private final AddresseeCheck addressee;
    private final BackupSource source;
    private final RestoreTarget target;

    BackupRequestController(AddresseeCheck addressee, BackupSource source, RestoreTarget target) {
        this.addressee = addressee;
        this.source = source;
        this.target = target;
    }

    @PostMapping(InternalRoutes.BACKUP_PIN)
    void pin(HttpServletRequest request, HttpServletResponse response) throws IOException {
        StoreSnapshot snapshot = source.pin(read(BackupSource.PinRequest.FORMAT, request));
        response.getOutputStream().write(StoreSnapshot.FORMAT.write(snapshot));
    }

    @PostMapping(InternalRoutes.BACKUP_LEASE)
    void updateLease(HttpServletRequest request) throws IOException {
        source.updateLease(read(BackupSource.LeaseRequest.FORMAT, request));
    }

    @PostMapping(InternalRoutes.BACKUP_READ)
    void readFile(HttpServletRequest request, HttpServletResponse response) throws IOException {
        source.read(read(BackupSource.ReadRequest.FORMAT, request), response.getOutputStream());
    }

    @PostMapping(InternalRoutes.RESTORE_REMAINDER)
    void remainder(HttpServletRequest request, HttpServletResponse response) throws IOException {
        StoreRestore remainder = target.remainderOf(read(StoreRestore.FORMAT, request));
        response.getOutputStream().write(StoreRestore.FORMAT.write(remainder));
    }

    @PostMapping(InternalRoutes.RESTORE_RECEIVE)
    void receive(HttpServletRequest request) throws IOException {
        target.receive(addressee.bodyOf(request), request.getContentLengthLong());
    }

    @PostMapping(InternalRoutes.RESTORE_COMPLETE)
    void complete(HttpServletRequest request) throws IOException {
        target.complete(read(StoreRestore.FORMAT, request));
    }

    private <T> T read(VersionedJsonCodec<T> format, HttpServletRequest request) throws IOException {
        return format.read(addressee.bodyOf(request).readNBytes(BackupManifest.MAX_BYTES));
    }
}

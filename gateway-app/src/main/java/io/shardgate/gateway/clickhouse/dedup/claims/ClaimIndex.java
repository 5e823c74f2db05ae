package io.shardgate.gateway.clickhouse.dedup.claims;

import static java.util.Objects.requireNonNull;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.rowhash.Hash128;
import io.shardgate.sql.ast.TableName;
import io.shardgate.store.KeyValueStore;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * This gateway's copy of one table's claims. It outlasts the log's entries, and is changed by one thread at a time.
 * Each entry is applied in one atomic write together with the position after it, so a crash only sets the index back.
 * Keys start with {@code 'C' table:16}, and go on with one of:
 *
 * <pre>
 * 'c' number:8   the entry that made a claim. Claims are numbered in the order in which this index got them.
 * 'g'            this gateway's name among the log's followers
 * 'h' hash:16    the numbers of the claims that have this ID and are not released
 * 'i' claim:16   the claim's number and status
 * 'p'            the {@link Progress}
 * </pre>
 */
final class ClaimIndex {
    private static final String SUBJECT = "The index of block IDs";
    private static final int VERSION = 1;
    private static final byte PREFIX = 'C';

    private final KeyValueStore store;
    private final Hash128 table;
    private volatile Progress progress;

    /**
     * @param position the next entry to read
     * @param first the number of the oldest claim that is kept
     * @param end the number that the next claim gets
     * @param ids how many IDs the kept claims have
     * @param missedUntil the time of the latest entry that was trimmed before this gateway had read it
     */
    record Progress(ClaimLog.Position position, long first, long end, long ids, Instant missedUntil) {
        private Progress after(ClaimLog.Position entry, int moreClaims, int moreIds) {
            return new Progress(entry.next(), first, end + moreClaims, ids + moreIds, missedUntil);
        }
    }

    private record Standing(long number, ClaimStatus status) {
        byte[] toBytes() {
            return bytesOf(out -> {
                out.writeVarUInt(number);
                status.write(out);
            });
        }
    }

    ClaimIndex(KeyValueStore store, TableName name) {
        this.store = store;
        table = Hash128.of(name.database()).combine(name.table());
        progress = store.get(key('p', 0).array())
                .map(ClaimIndex::readProgress)
                .orElse(new Progress(ClaimLog.Position.START, 0, 0, 0, Instant.EPOCH));
        store.write(changes -> changes.put(nameKey(table), bytesOf(out -> {
            out.writeString(name.database());
            out.writeString(name.table());
        })));
    }

    /** The tables that have an index in the store. Their names are under {@code 'D' table:16}. */
    static List<TableName> tablesIn(KeyValueStore store) {
        List<TableName> names = new ArrayList<>();
        store.scan(new byte[] {PREFIX + 1}, new byte[] {PREFIX + 2}, (key, value) -> {
            ByteReader in = new ByteReader(SUBJECT, value);
            return names.add(new TableName(in.readString(), in.readString()));
        });
        return names;
    }

    /** The name under which this index follows the log. It is made up at first use. */
    UUID gateway() {
        byte[] key = key('g', 0).array();
        if (store.get(key).isEmpty()) {
            store.write(changes -> changes.put(
                    key, bytesOf(out -> out.writeUuid(TimeAndRandom.current().newId()))));
            store.sync();
        }
        return new ByteReader(SUBJECT, store.get(key).orElseThrow()).readUuid();
    }

    Progress progress() {
        return progress;
    }

    /** The numbers of the claims that have this ID, oldest first. */
    List<Long> claimsOf(Hash128 hash) {
        return store.get(hashKey(hash))
                .map(value -> new ByteReader(SUBJECT, value))
                .map(in -> in.readList(in::readVarUInt))
                .orElse(List.of());
    }

    Optional<ClaimLogEntry> entry(long number) {
        return store.get(claimKey(number)).map(ClaimLogEntry::of);
    }

    Optional<ClaimStatus> status(UUID claim) {
        return standingOf(claim).map(Standing::status);
    }

    /** Applies the entry at this position. Applying an entry again changes nothing but the position. */
    void apply(ClaimLog.Position position, ClaimLogEntry entry, byte[] bytes) {
        Standing known = standingOf(entry.claimId()).orElse(null);
        IdClaim claim = entry.claim();
        if (claim != null && known == null) {
            add(position, claim, entry.status(), bytes);
        } else if (claim != null || known == null || known.status().isFinal()) {
            write(progress.after(position, 0, 0), changes -> {});
        } else if (entry.status().state() == ClaimStatus.State.RELEASED) {
            release(position, known.number());
        } else {
            Standing next = new Standing(known.number(), entry.status());
            write(progress.after(position, 0, 0), changes -> changes.put(statusKey(entry.claimId()), next.toBytes()));
        }
    }

    void jump(ClaimLog.Position position, Instant missedUntil) {
        Progress old = progress;
        Instant latest = missedUntil.isAfter(old.missedUntil()) ? missedUntil : old.missedUntil();
        write(new Progress(position, old.first(), old.end(), old.ids(), latest), changes -> {});
    }

    /** Forgets the oldest claim, which the caller has read. */
    void removeOldest(IdClaim oldest) {
        Progress old = progress;
        long ids = old.ids() - oldest.ids().size();
        write(new Progress(old.position(), old.first() + 1, old.end(), ids, old.missedUntil()), changes -> {
            changes.delete(claimKey(old.first()));
            changes.delete(statusKey(oldest.id()));
            unlist(oldest, old.first(), changes);
        });
    }

    void sync() {
        store.sync();
    }

    private Optional<Standing> standingOf(UUID claim) {
        return store.get(statusKey(claim))
                .map(value -> new ByteReader(SUBJECT, value))
                .map(in -> new Standing(in.readVarUInt(), ClaimStatus.read(in)));
    }

    private void add(ClaimLog.Position position, IdClaim claim, ClaimStatus status, byte[] entry) {
        long number = progress.end();
        write(progress.after(position, 1, claim.ids().size()), changes -> {
            changes.put(claimKey(number), entry);
            changes.put(statusKey(claim.id()), new Standing(number, status).toBytes());
            byte[] onlyThis = numbersOf(List.of(number));
            for (ClaimedId id : claim.ids()) {
                List<Long> earlier = claimsOf(id.hash());
                changes.put(
                        hashKey(id.hash()),
                        earlier.isEmpty()
                                ? onlyThis
                                : numbersOf(Stream.concat(earlier.stream(), Stream.of(number))
                                        .toList()));
            }
        });
    }

    /**
     * Keeps the claim without its IDs. While a server refuses inserts, each try claims the same IDs anew, and would
     * otherwise have to load all the tries before it.
     */
    private void release(ClaimLog.Position position, long number) {
        ClaimLogEntry made = entry(number).orElseThrow();
        IdClaim claim = requireNonNull(made.claim());
        IdClaim emptied = new IdClaim(claim.id(), claim.destination(), List.of());
        write(progress.after(position, 0, -claim.ids().size()), changes -> {
            changes.put(claimKey(number), new ClaimLogEntry(made.time(), claim.id(), made.status(), emptied).toBytes());
            changes.put(statusKey(claim.id()), new Standing(number, ClaimStatus.RELEASED).toBytes());
            unlist(claim, number, changes);
        });
    }

    private void unlist(IdClaim claim, long number, KeyValueStore.Changes changes) {
        for (ClaimedId id : claim.ids()) {
            List<Long> others = claimsOf(id.hash()).stream()
                    .filter(other -> other != number)
                    .toList();
            if (others.isEmpty()) {
                changes.delete(hashKey(id.hash()));
            } else {
                changes.put(hashKey(id.hash()), numbersOf(others));
            }
        }
    }

    private void write(Progress next, Consumer<KeyValueStore.Changes> others) {
        store.write(changes -> {
            others.accept(changes);
            changes.put(key('p', 0).array(), bytesOf(out -> {
                out.writeByte(VERSION);
                out.writeUuid(next.position().log());
                LongStream.of(next.position().number(), next.first(), next.end(), next.ids())
                        .forEach(out::writeVarUInt);
                out.writeVarUInt(next.missedUntil().toEpochMilli());
            }));
        });
        progress = next;
    }

    private static Progress readProgress(byte[] value) {
        ByteReader in = new ByteReader(SUBJECT, value);
        in.readVersion(VERSION);
        return new Progress(
                new ClaimLog.Position(in.readUuid(), in.readVarUInt()),
                in.readVarUInt(),
                in.readVarUInt(),
                in.readVarUInt(),
                Instant.ofEpochMilli(in.readVarUInt()));
    }

    private static byte[] numbersOf(List<Long> numbers) {
        return bytesOf(out -> out.writeList(numbers, out::writeVarUInt));
    }

    private static byte[] bytesOf(Consumer<ByteWriter> content) {
        ByteWriter out = new ByteWriter(64);
        content.accept(out);
        return out.toBytes();
    }

    private static byte[] nameKey(Hash128 table) {
        return ByteBuffer.allocate(17)
                .put((byte) (PREFIX + 1))
                .putLong(table.high())
                .putLong(table.low())
                .array();
    }

    private byte[] claimKey(long number) {
        return key('c', 8).putLong(number).array();
    }

    private byte[] hashKey(Hash128 hash) {
        return key('h', 16).putLong(hash.high()).putLong(hash.low()).array();
    }

    private byte[] statusKey(UUID claim) {
        return key('i', 16)
                .putLong(claim.getMostSignificantBits())
                .putLong(claim.getLeastSignificantBits())
                .array();
    }

    private ByteBuffer key(char kind, int moreBytes) {
        return ByteBuffer.allocate(18 + moreBytes)
                .put(PREFIX)
                .putLong(table.high())
                .putLong(table.low())
                .put((byte) kind);
    }
}

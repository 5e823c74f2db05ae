package io.shardgate.node.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.protocol.AppliedSequences;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.DedupWindowLimits;
import io.shardgate.schema.ttl.DueTimes;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The expected bytes are a stored format. A change that needs other bytes needs a new version. */
class LogEntryCodecTest {
    private static final int PREVIOUS = 0x0a0b0c0d;

    /** What follows the version in every example: the previous checksum, the time 300 and the schema version 7. */
    private static final String HEAD = "0d0c0b0a ac02 07";

    private static final UUID ID = new UUID(1, 2);
    private static final String ID_HEX = "0100000000000000 0200000000000000";
    private static final PartName NAME = new PartName(ID, "all", 3, 4, 5, 6);
    private static final String NAME_HEX = ID_HEX + "03616c6c 03 0400000000000000 05 06";
    private static final BlockId BLOCK_ID = new BlockId("all", new Hash128(8, 9), 10);
    private static final String BLOCK_ID_HEX = "03616c6c 0800000000000000 0900000000000000 0a";
    private static final BlockIdFilter FILTER =
            new BlockIdFilter("all", new CommitTimeRange(1, 9), List.of(new CommitTimeRange(2, 3)));
    private static final String FILTER_HEX = "03616c6c 01 09 01 02 03";
    private static final DedupWindowKey WINDOW = new DedupWindowKey(ID, DedupWindowKind.ASYNC);
    private static final String WINDOW_HEX = ID_HEX + "41";

    private static final Part ADOPTED = new Part(
            NAME,
            10,
            11,
            12,
            13,
            14,
            new CommitTimeRange(15, 16),
            PartAttributes.NONE
                    .withOrigin(new PartOrigin(7, List.of(2, 3, 4, 0, 9), NAME))
                    .withEpoch(1));
    private static final String ADOPTED_HEX =
            NAME_HEX + "0a 0b 0c 0d000000 0e 0f 10 01 0700000000000000 0302 0100 0109 00 01" + NAME_HEX + "01 00";

    record Example(int version, StateChange change, char kind, String fieldsHex) {
        String hex() {
            return HexFormat.of().toHexDigits((byte) kind) + fieldsHex;
        }
    }

    static List<Example> examples() {
        return List.of(
                new Example(1, new StateChange.Commit(4, 5), 'C', "0400000000000000 05"),
                new Example(1, new StateChange.Fence(-1, 128), 'F', "ffffffffffffffff 8001"),
                new Example(
                        1,
                        new StateChange.SetAppliedSequences(
                                ID, AppliedSequences.NONE.with(0, 5).with(7, 8)),
                        'M',
                        ID_HEX + "02 00 05 02 01"),
                new Example(
                        1,
                        new StateChange.AddPart(new Part(NAME, 10, 11, 12, 13, 14, new CommitTimeRange(15, 16))),
                        '+',
                        NAME_HEX + "0a 0b 0c 0d000000 0e 0f 10"),
                new Example(1, new StateChange.RemovePart(NAME), '-', NAME_HEX),
                new Example(
                        1,
                        new StateChange.RecordHeapIds(
                                ID, DedupWindowKind.MAIN, new DedupWindowLimits(100, 60, true), List.of(BLOCK_ID)),
                        'I',
                        ID_HEX + "044d41494e 64 3c 01" + BLOCK_ID_HEX),
                new Example(1, new StateChange.ClearHeapIds(ID, FILTER), 'U', ID_HEX + FILTER_HEX),
                new Example(1, new StateChange.CountDuplicates(ID, 3, 1, 0), 'D', ID_HEX + "03 01"),
                new Example(1, new StateChange.DropPartition(ID, "all"), 'P', ID_HEX + "03616c6c"),
                new Example(1, new StateChange.DropTable(ID), 'T', ID_HEX),
                new Example(2, new StateChange.Upgrade(), '2', ""),
                new Example(
                        2,
                        new StateChange.RecordIds(WINDOW, 5, List.of(BLOCK_ID)),
                        'i',
                        WINDOW_HEX + "05 01" + BLOCK_ID_HEX),
                new Example(2, new StateChange.TrimWindow(WINDOW, 5, 6, 7), 't', WINDOW_HEX + "05 06 07"),
                new Example(2, new StateChange.ClearIds(WINDOW, FILTER, 4), 'u', WINDOW_HEX + FILTER_HEX + "04"),
                new Example(2, new StateChange.EnterEpoch(3), 'E', "03"),
                new Example(2, new StateChange.ForgetIdleSources(200), 'm', "c801"),
                new Example(2, new StateChange.Populated(ID, 9), 'v', ID_HEX + "09"),
                new Example(
                        2,
                        new StateChange.SetTtlBounds(NAME, new TtlBounds(1, new DueTimes(2, 3), 4)),
                        'L',
                        NAME_HEX + "0100000000000000 02 03 04"),
                new Example(2, new PartitionChange.AddDetached(ADOPTED), 'p', "2f" + ADOPTED_HEX),
                new Example(2, new PartitionChange.Detach(ID, "all"), 'p', "64" + ID_HEX + "03616c6c"),
                new Example(2, new PartitionChange.Attach(ID, "all", 5), 'p', "61" + ID_HEX + "03616c6c 05"),
                new Example(2, new PartitionChange.DropDetached(ID, "all"), 'p', "78" + ID_HEX + "03616c6c"),
                new Example(2, new PartitionChange.DropUntil(ID, "all", 5), 'p', "3c" + ID_HEX + "03616c6c 05"),
                new Example(2, new PartitionChange.AddIncoming(ADOPTED), 'p', "2b" + ADOPTED_HEX),
                new Example(
                        2, new PartitionChange.PublishIncoming(ID, 4, 5), 'p', "70" + ID_HEX + "0400000000000000 05"),
                new Example(2, new PartitionChange.DiscardIncoming(ID, 4), 'p', "2d" + ID_HEX + "0400000000000000"),
                new Example(
                        2,
                        new PartitionChange.AddReceipt(
                                ID, new PartitionReceipt(ID, ID, "a", 5, true, Map.of("all", 6L))),
                        'p',
                        "72" + ID_HEX.repeat(3) + "0161 05 01 01 03616c6c 06"),
                new Example(2, new PartitionChange.NoteClear(ID, "p", 5), 'p', "6e" + ID_HEX + "0170" + "05"),
                new Example(2, new PartitionChange.CloseSeries(ID, ID), 'p', "63" + ID_HEX + ID_HEX),
                new Example(
                        2,
                        new MutationChange.Begin(ID, "m", List.of("c"), new byte[] {7, 8}),
                        'x',
                        "62" + ID_HEX + "016d 01 0163 02 0708"),
                new Example(
                        2, new MutationChange.MarkUnchanged(ID, List.of(NAME)), 'x', "3d" + ID_HEX + "01" + NAME_HEX),
                new Example(2, new MutationChange.Stage(NAME, ADOPTED), 'x', "2b" + NAME_HEX + "01" + ADOPTED_HEX),
                new Example(
                        2,
                        new MutationChange.Fail(ID, new Mutation.Failure(5, "p", "C", "r")),
                        'x',
                        "66" + ID_HEX + "05 0170 0143 0172"),
                new Example(2, new MutationChange.Complete(ID), 'x', "63" + ID_HEX),
                new Example(2, new MutationChange.Kill(ID, "m"), 'x', "6b" + ID_HEX + "016d"),
                new Example(2, new MutationChange.RaiseQuorum(ID, 2), 'x', "71" + ID_HEX + "02"));
    }

    @ParameterizedTest
    @MethodSource("examples")
    void eachChangeHasFixedBytesInTheOldestVersionThatKnowsIt(Example example) {
        assertStoredAs(List.of(example.change()), "0" + example.version() + HEAD + "01" + example.hex());
    }

    @Test
    void anEntryWithChangesOfBothVersionsIsOfVersion2AndKeepsTheirOrder() {
        assertStoredAs(
                examples().stream().map(Example::change).toList(),
                "02" + HEAD + HexFormat.of().toHexDigits((byte) examples().size())
                        + String.join("", examples().stream().map(Example::hex).toList()));
    }

    @Test
    void aPartWithAttributesNeedsVersion2() {
        assertStoredAs(List.of(new StateChange.AddPart(ADOPTED)), "02" + HEAD + "01 2a" + ADOPTED_HEX);
    }

    @Test
    void aCountOfDuplicateRowsNeedsVersion2() {
        assertStoredAs(
                List.of(new StateChange.CountDuplicates(ID, 3, 1, 9)), "02" + HEAD + "01 64" + ID_HEX + "03 01 09");
    }

    @Test
    void everyKindOfChangeHasAnExample() {
        List<Class<?>> kinds = Stream.of(StateChange.class, PartitionChange.class, MutationChange.class)
                .flatMap(type -> Arrays.stream(type.getDeclaredClasses()))
                .filter(Class::isRecord)
                .toList();

        assertThat(examples())
                .<Class<?>>map(example -> example.change().getClass())
                .containsExactlyInAnyOrderElementsOf(kinds);
    }

    @Test
    void anEntryThatFollowsAnotherLogIsRejected() {
        assertThatThrownBy(() -> LogEntryCodec.decode(bytes("01" + HEAD + "00"), PREVIOUS + 1))
                .hasMessageContaining("does not follow the last entry");
    }

    @Test
    void aNewerVersionIsToldApartFromDamage() {
        assertRejected("03" + HEAD + "00", ErrorCode.UNKNOWN_FORMAT_VERSION);
        assertRejected("02" + HEAD + "01 7a", ErrorCode.CORRUPTED_DATA);
        assertRejected("01" + HEAD + "01 43 0400", ErrorCode.CORRUPTED_DATA);
    }

    private static void assertStoredAs(List<StateChange> changes, String hex) {
        LogEntry entry = new LogEntry(300, 7, changes);

        assertThat(LogEntryCodec.encode(entry, PREVIOUS)).inHexadecimal().isEqualTo(bytes(hex));
        LogEntry decoded = LogEntryCodec.decode(bytes(hex), PREVIOUS);
        // AppliedSequences has no equals of its own, and a comparison by fields does not tell a fence from a commit.
        assertThat(decoded).usingRecursiveComparison().isEqualTo(entry);
        assertThat(decoded.changes())
                .hasExactlyElementsOfTypes(
                        changes.stream().map(Object::getClass).toArray(Class<?>[]::new));
    }

    private static void assertRejected(String hex, ErrorCode code) {
        assertThatThrownBy(() -> LogEntryCodec.decode(bytes(hex), PREVIOUS))
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        failure -> assertThat(failure.code()).isEqualTo(code));
    }

    private static byte[] bytes(String hex) {
        return HexFormat.of().parseHex(hex.replace(" ", ""));
    }
}

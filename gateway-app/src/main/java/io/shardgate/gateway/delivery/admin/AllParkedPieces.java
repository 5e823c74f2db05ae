package io.shardgate.gateway.delivery.admin;

import io.shardgate.auth.User;
import io.shardgate.block.Block;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin.DiscardResult;
import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin.ParkedPieceStatus;
import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin.ReplayResult;
import io.shardgate.gateway.peers.Answer;
import io.shardgate.gateway.peers.Answers;
import io.shardgate.gateway.peers.AtGateway;
import io.shardgate.gateway.peers.BlockBytes;
import io.shardgate.gateway.peers.Gateway;
import io.shardgate.gateway.peers.GatewayCall;
import io.shardgate.gateway.peers.Gateways;
import io.shardgate.gateway.peers.IfUnavailable;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;

/** The operations on the parked pieces of all gateways. To a user, the pieces of a table without a grant do not exist. */
public final class AllParkedPieces {
    /** One page of a list, with the length of the whole list. */
    public record Page<T>(List<T> items, int total) {}

    /** What an operator does about one piece. */
    public enum Action {
        RESEND,
        RESEND_WITHOUT_DEDUPLICATION,
        DECLARE_STORED,
        DISCARD,
        DISCARD_BY_FORCE
    }

    /** @param group null for all groups */
    record Listing(User user, @Nullable String group, long limit) {}

    record Lookup(User user, String id) {}

    record Decision(String id, Action action) {}

    record GroupDiscard(User user, String group, Instant until, boolean force) {}

    private final ParkedPieceAdmin own;
    private final Gateways gateways;
    private final GatewayCall<Listing, Page<ParkedPieceStatus>> list;
    private final GatewayCall<User, List<ParkedGroup>> groups;
    private final GatewayCall<Lookup, Boolean> holds;
    private final GatewayCall<String, byte[]> rows;
    private final GatewayCall<Decision, Gateways.Nothing> decide;
    private final GatewayCall<User, ReplayResult> replay;
    private final GatewayCall<GroupDiscard, DiscardResult> discardGroup;

    public AllParkedPieces(ParkedPieceAdmin own, Gateways gateways) {
        this.own = own;
        this.gateways = gateways;
        list = gateways.register("parked", Listing.class, new TypeReference<>() {}, this::listOwn);
        groups = gateways.register(
                "parked-groups", User.class, new TypeReference<>() {}, user -> ParkedGroup.of(own.listFor(user)));
        holds = gateways.register("holds-parked", Lookup.class, new TypeReference<>() {}, this::holdsOwn);
        rows = gateways.register(
                "parked-rows", String.class, new TypeReference<>() {}, id -> BlockBytes.encode(own.rows(id)));
        decide = gateways.register("decide-parked", Decision.class, new TypeReference<>() {}, this::decideOwn);
        replay = gateways.register("replay", User.class, new TypeReference<>() {}, own::replay);
        discardGroup =
                gateways.register("discard-group", GroupDiscard.class, new TypeReference<>() {}, this::discardOwnGroup);
    }

    /** Lists the pieces, oldest first. */
    public Page<AtGateway<ParkedPieceStatus>> list(
            User user, @Nullable String group, int offset, int limit, IfUnavailable policy) {
        List<Answer<Page<ParkedPieceStatus>>> pages =
                list.onAll(new Listing(user, group, (long) offset + limit)).orThrow(policy);
        return new Page<>(
                AtGateway.rowsOf(pages, Page::items).stream()
                        .sorted(Comparator.comparing(AtGateway::row, ParkedPieceStatus.OLDEST_FIRST))
                        .skip(offset)
                        .limit(limit)
                        .toList(),
                pages.stream().mapToInt(page -> page.value().total()).sum());
    }

    public List<ParkedGroup> groups(User user, IfUnavailable policy) {
        return ParkedGroup.merged(
                groups.onAll(user).orThrow(policy).stream().flatMap(answer -> answer.value().stream()));
    }

    public Block rows(User user, String id) throws IOException {
        Gateway holder = holderOf(user, id);
        return holder.equals(gateways.self()) ? own.rows(id) : BlockBytes.decode(rows.on(holder, id));
    }

    public void decide(User user, String id, Action action) {
        decide.on(holderOf(user, id), new Decision(id, action));
    }

    public ReplayResult replay(User user, IfUnavailable policy) {
        return replay.onAll(user).orThrow(policy).stream()
                .map(Answer::value)
                .reduce(new ReplayResult(0, 0), ReplayResult::plus);
    }

    /** @param until spares the pieces that were refused later, which the user has not seen */
    public DiscardResult discardGroup(User user, String group, Instant until, boolean force, IfUnavailable policy) {
        Answers<DiscardResult> answers = discardGroup.onAll(new GroupDiscard(user, group, until, force));
        DiscardResult done =
                answers.answered().stream().map(Answer::value).reduce(DiscardResult.NONE, DiscardResult::plus);
        try {
            answers.orThrow(policy);
            return done;
        } catch (ShardgateException failure) {
            throw failure.withMessage("The gateways that have answered discarded " + done.discarded()
                    + " of the group's pieces. " + failure.message());
        }
    }

    private Gateway holderOf(User user, String id) {
        Lookup lookup = new Lookup(user, id);
        if (holdsOwn(lookup)) {
            return gateways.self();
        }
        Answers<Boolean> answers = holds.onAll(lookup);
        for (Answer<Boolean> answer : answers.answered()) {
            if (answer.value()) {
                return answer.gateway();
            }
        }
        answers.orThrow();
        throw ParkedPieceAdmin.notFound(id);
    }

    private boolean holdsOwn(Lookup lookup) {
        return own.listFor(lookup.user()).stream().anyMatch(piece -> piece.id().equals(lookup.id()));
    }

    private Page<ParkedPieceStatus> listOwn(Listing listing) {
        List<ParkedPieceStatus> all = ownOf(listing.user(), listing.group()).toList();
        return new Page<>(
                all.stream()
                        .sorted(ParkedPieceStatus.OLDEST_FIRST)
                        .limit(listing.limit())
                        .toList(),
                all.size());
    }

    private DiscardResult discardOwnGroup(GroupDiscard request) throws IOException {
        return own.discardAll(
                ownOf(request.user(), request.group())
                        .filter(piece -> !piece.refusedAt().isAfter(request.until()))
                        .toList(),
                request.force());
    }

    private Stream<ParkedPieceStatus> ownOf(User user, @Nullable String group) {
        return own.listFor(user).stream().filter(piece -> group == null || group.equals(ParkedGroup.keyOf(piece)));
    }

    private Gateways.Nothing decideOwn(Decision decision) throws IOException {
        switch (decision.action()) {
            case RESEND -> own.resend(decision.id(), true);
            case RESEND_WITHOUT_DEDUPLICATION -> own.resend(decision.id(), false);
            case DECLARE_STORED -> own.declareStored(decision.id());
            case DISCARD -> own.discard(decision.id(), false);
            case DISCARD_BY_FORCE -> own.discard(decision.id(), true);
        }
        return Gateways.Nothing.NOTHING;
    }
}

package io.shardgate.gateway.clickhouse.delivery;

import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.fixture.FakeMachine;
import io.shardgate.protocol.Piece;
import io.shardgate.sql.ast.TableName;
import java.net.URI;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** A {@link RetryFilter} that gives every piece an ID, drops none, and remembers how each claim has ended. */
final class ClaimLedger implements RetryFilter {
    final Map<String, String> states = new LinkedHashMap<>();
    BooleanSupplier wins = () -> true;
    BooleanSupplier isDown = () -> false;

    @Override
    public List<Verdict> screen(Destination destination, TableName table, URI server, List<Piece> pieces) {
        return pieces.stream()
                .<Verdict>map(piece -> new Send(piece, new byte[] {1}))
                .toList();
    }

    @Override
    public boolean claim(Claim claim) {
        checkIsUp();
        boolean isWon = states.containsKey(claim.token()) || wins.getAsBoolean();
        if (isWon) {
            states.putIfAbsent(claim.token(), "claimed");
        }
        return isWon;
    }

    @Override
    public void stored(Claim claim, URI server, Duration sinceSealed, Optional<Confirmation> confirmation) {
        checkIsUp();
        states.put(claim.token(), "stored");
    }

    @Override
    public void held(Claim claim) {
        checkIsUp();
        states.put(claim.token(), "held");
    }

    @Override
    public void release(Claim claim) {
        checkIsUp();
        states.put(claim.token(), "released");
    }

    private void checkIsUp() {
        FakeMachine.pause(1);
        if (isDown.getAsBoolean()) {
            throw ErrorCode.KEEPER_EXCEPTION.exception("ZooKeeper is down");
        }
    }
}

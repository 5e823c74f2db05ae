package io.shardgate.testkit.runtime;

import java.util.ArrayList;
import java.util.List;

/** One run of a simulated process, from its start to its death. */
public final class FakeProcess {
    private final List<Runnable> onDeath = new ArrayList<>();
    private boolean isDead;
    long pausedUntil;

    /**
     * Thrown to unwind the threads of a killed process. Every fake throws it again, so cleanup code changes nothing.
     */
    public static final class Killed extends Error {
        private static final long serialVersionUID = 1;

        Killed() {
            super(null, null, false, false);
        }
    }

    public boolean isDead() {
        return isDead;
    }

    public void checkAlive() {
        if (isDead) {
            throw new Killed();
        }
    }

    public void onDeath(Runnable listener) {
        onDeath.add(listener);
    }

    public void kill() {
        if (!isDead) {
            isDead = true;
            onDeath.forEach(Runnable::run);
        }
    }
}

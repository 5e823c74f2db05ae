package io.shardgate.auth;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardgate.error.ErrorCode;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks passwords. bcrypt is slow on purpose, so credentials meet it once and are then known by a salted digest. The
 * slow checks run one at a time, so wrong passwords can take neither all cores nor all request threads.
 */
public final class PasswordAuthenticator {
    private static final Logger LOG = LoggerFactory.getLogger(PasswordAuthenticator.class);
    private static final int MOST_WAITING = 32;

    private final Map<String, Account> byName;
    private final String salt = UUID.randomUUID().toString();
    private final Semaphore places = new Semaphore(MOST_WAITING);

    /** Apart from the verdicts, so that no number of wrong guesses evicts one. */
    private final Map<ByteBuffer, User> accepted = new ConcurrentHashMap<>();

    /** Lets equal requests share one check, and a producer that repeats a wrong password cost nothing. */
    private final Cache<ByteBuffer, Boolean> verdicts =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();

    public record Account(User user, PasswordHash password) {}

    public PasswordAuthenticator(List<Account> authenticator) {
        byName = authenticator.stream()
                .collect(Collectors.toMap(account -> account.user().name(), account -> account));
    }

    public boolean isEmpty() {
        return byName.isEmpty();
    }

    public User authenticate(Credentials given) {
        ByteBuffer key =
                ByteBuffer.wrap(Sha256.of(salt + given.name().length() + ":" + given.name() + given.password()));
        User known = accepted.get(key);
        if (known != null) {
            return known;
        }
        if (!verdicts.get(key, absent -> checkInTurn(given))) {
            throw ErrorCode.AUTHENTICATION_FAILED.exception(
                    "Authentication failed: the password is incorrect, or there is no user of that name");
        }
        User user = requireNonNull(byName.get(given.name())).user();
        accepted.put(key, user);
        return user;
    }

    private boolean checkInTurn(Credentials given) {
        if (!places.tryAcquire()) {
            throw ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES.exception("Too many passwords wait to be checked. Try again");
        }
        try {
            return check(given);
        } finally {
            places.release();
        }
    }

    private synchronized boolean check(Credentials given) {
        Account account = byName.get(given.name());
        // An unknown name gets a check too, so that the time does not tell. It is not logged: it may be a password.
        boolean matches = (account == null ? byName.values().iterator().next() : account)
                .password()
                .matches(given.password());
        if (account != null && !matches) {
            LOG.warn("A wrong password was given for {}", account.user().name());
        }
        return account != null && matches;
    }
}

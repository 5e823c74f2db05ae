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
 * Checks users' passwords, and caches the outcome.
 *
 * <p>bcrypt is slow on purpose, so each pair of name and password is checked once and afterwards recognised by its
 * salted SHA-256. The slow checks run one at a time and only a few may wait, so wrong passwords can take neither all
 * cores nor all request threads.
 */
public final class PasswordAuthenticator {
    private static final Logger LOG = LoggerFactory.getLogger(PasswordAuthenticator.class);
    private static final int MAX_WAITING_CHECKS = 32;

    private final Map<String, Account> byName;
    private final String salt = UUID.randomUUID().toString();
    private final Semaphore waitingChecks = new Semaphore(MAX_WAITING_CHECKS);

    /** The credentials that were right. They are kept apart from the bounded cache, so wrong guesses evict none. */
    private final Map<ByteBuffer, User> accepted = new ConcurrentHashMap<>();

    /**
     * The outcomes of recent checks. Concurrent requests with the same credentials share one check, and a producer that
     * repeats a wrong password causes no further one.
     */
    private final Cache<ByteBuffer, Boolean> recentChecks =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();

    public record Account(User user, PasswordHash password) {}

    public PasswordAuthenticator(List<Account> authenticator) {
        byName = authenticator.stream()
                .collect(Collectors.toMap(account -> account.user().name(), account -> account));
    }

    /** Returns the user, or throws if the credentials are wrong or too many checks are waiting. */
    public User authenticate(Credentials given) {
        ByteBuffer key =
                ByteBuffer.wrap(Sha256.of(salt + given.name().length() + ":" + given.name() + given.password()));
        User known = accepted.get(key);
        if (known != null) {
            return known;
        }
        if (!recentChecks.get(key, absent -> checkUnlessBusy(given))) {
            throw ErrorCode.AUTHENTICATION_FAILED.exception(
                    "Authentication failed: the password is incorrect, or there is no user of that name");
        }
        User user = requireNonNull(byName.get(given.name())).user();
        accepted.put(key, user);
        return user;
    }

    private boolean checkUnlessBusy(Credentials given) {
        if (!waitingChecks.tryAcquire()) {
            throw ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES.exception("Too many passwords wait to be checked. Try again");
        }
        try {
            return check(given);
        } finally {
            waitingChecks.release();
        }
    }

    private synchronized boolean check(Credentials given) {
        Account account = byName.get(given.name());
        // An unknown name is checked against another user's hash, so that the response time does not reveal which names
        // exist. The name is not logged, because it may be a password typed into the wrong field.
        boolean matches = (account == null ? byName.values().iterator().next() : account)
                .password()
                .matches(given.password());
        if (account != null && !matches) {
            LOG.warn("A wrong password was given for {}", account.user().name());
        }
        return account != null && matches;
    }
}

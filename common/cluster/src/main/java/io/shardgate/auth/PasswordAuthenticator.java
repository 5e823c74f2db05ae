package io.shardgate.auth;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.shardgate.error.ErrorCode;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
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

    private final String salt = UUID.randomUUID().toString();
    private final Semaphore waitingChecks = new Semaphore(MAX_WAITING_CHECKS);

    /** The attempts that were right. They are kept apart from the bounded cache, so wrong guesses evict none. */
    private final Set<Attempt> accepted = ConcurrentHashMap.newKeySet();

    /**
     * The outcomes of recent checks. Concurrent requests with the same credentials share one check, and a producer that
     * repeats a wrong password causes no further one.
     */
    private final Cache<Attempt, Boolean> recentChecks =
            Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();

    private volatile Map<String, Account> byName;

    public record Account(User user, PasswordHash password) {}

    /**
     * Credentials, and the hash that they are checked against. So an outcome holds for as long as the user has that hash.
     *
     * @param hash null if no user has the name
     */
    private record Attempt(ByteBuffer credentials, @Nullable PasswordHash hash) {}

    public PasswordAuthenticator(List<Account> accounts) {
        byName = index(accounts);
    }

    /** Puts other users in force. A password that has not changed need not be checked again. */
    public void replace(List<Account> accounts) {
        Map<String, Account> before = byName;
        byName = index(accounts);
        if (!byName.equals(before)) {
            LOG.info("The users have changed, and are now {}", new TreeSet<>(byName.keySet()));
        }
        Set<PasswordHash> hashes = accounts.stream().map(Account::password).collect(Collectors.toSet());
        accepted.removeIf(attempt -> !hashes.contains(attempt.hash()));
    }

    /** Returns the user, or throws if the credentials are wrong or too many checks are waiting. */
    public User authenticate(Credentials given) {
        Account account = byName.get(given.name());
        Attempt attempt = new Attempt(
                ByteBuffer.wrap(Sha256.of(salt + given.name().length() + ":" + given.name() + given.password())),
                account == null ? null : account.password());
        if (!accepted.contains(attempt)) {
            if (!recentChecks.get(attempt, absent -> checkUnlessBusy(given, account))) {
                throw ErrorCode.AUTHENTICATION_FAILED.exception(
                        "Authentication failed: the password is incorrect, or there is no user of that name");
            }
            accepted.add(attempt);
        }
        return requireNonNull(account).user();
    }

    private static Map<String, Account> index(List<Account> accounts) {
        return accounts.stream()
                .collect(Collectors.toMap(account -> account.user().name(), account -> account));
    }

    private boolean checkUnlessBusy(Credentials given, @Nullable Account account) {
        if (!waitingChecks.tryAcquire()) {
            throw ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES.exception("Too many passwords wait to be checked. Try again");
        }
        try {
            return check(given, account);
        } finally {
            waitingChecks.release();
        }
    }

    private synchronized boolean check(Credentials given, @Nullable Account account) {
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

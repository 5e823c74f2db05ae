package io.shardgate.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import at.favre.lib.crypto.bcrypt.BCrypt;
import io.shardgate.error.ErrorCode;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A stored password: a bcrypt hash, or the 64 hex digits of ClickHouse's {@code password_sha256_hex}.
 *
 * <p>Spring Security's bcrypt is not used. It compares hashes as text, so it would reject a valid hash in which another
 * tool has set the unused bits of the salt.
 */
public final class PasswordHash {
    private static final Pattern BCRYPT = Pattern.compile("\\$2[aby]\\$(0[4-9]|1[0-6])\\$[./A-Za-z0-9]{53}");
    private static final Pattern SHA_256 = Pattern.compile("\\p{XDigit}{64}");
    private static final int COST = 10;
    private static final int BCRYPT_MAX_BYTES = 71;

    private final String text;

    private PasswordHash(String text) {
        this.text = text;
    }

    public static Optional<PasswordHash> parse(String text) {
        return BCRYPT.matcher(text).matches() || SHA_256.matcher(text).matches()
                ? Optional.of(new PasswordHash(text))
                : Optional.empty();
    }

    public static String bcrypt(String password) {
        if (password.isEmpty() || password.getBytes(UTF_8).length > BCRYPT_MAX_BYTES) {
            throw ErrorCode.BAD_ARGUMENTS.exception("A password has from 1 to " + BCRYPT_MAX_BYTES + " bytes");
        }
        return BCrypt.withDefaults().hashToString(COST, password.toCharArray());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PasswordHash hash && text.equals(hash.text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    boolean matches(String password) {
        if (!text.startsWith("$")) {
            return MessageDigest.isEqual(Sha256.of(password), HexFormat.of().parseHex(text));
        }
        // Other tools truncate a longer password, so its hash would match every password that begins the same way.
        byte[] bytes = password.getBytes(UTF_8);
        return bytes.length <= BCRYPT_MAX_BYTES && BCrypt.verifyer().verify(bytes, text.getBytes(UTF_8)).verified;
    }
}

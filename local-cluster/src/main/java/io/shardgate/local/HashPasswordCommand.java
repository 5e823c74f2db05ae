package io.shardgate.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.auth.PasswordHash;
import java.io.BufferedReader;
import java.io.Console;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** {@code ./shardgate hash-password} prints the hash of a password, for a user's configuration. */
@Command(
        name = "hash-password",
        description =
                "Read a password from the terminal or standard input, and print its hash for shardgate.security.users.")
final class HashPasswordCommand implements Callable<Integer> {
    @Override
    public Integer call() throws IOException {
        System.out.println(PasswordHash.bcrypt(readPassword()));
        return 0;
    }

    @SuppressWarnings("SystemConsoleNull") // It is null without a terminal on JDK 17 and 25.
    private static String readPassword() throws IOException {
        Console terminal = System.console();
        if (terminal == null) {
            return Objects.requireNonNullElse(
                    new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine(), "");
        }
        char[] typed = terminal.readPassword("Password: ");
        return typed == null ? "" : new String(typed);
    }
}

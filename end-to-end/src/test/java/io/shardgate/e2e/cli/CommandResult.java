package io.shardgate.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.local.client.ClientCommand;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.stream.Stream;
import picocli.CommandLine;

/** What a command printed, and how it ended. */
public record CommandResult(int status, String out, String err) {
    public interface Command {
        ClientCommand create(InputStream in, PrintStream out, PrintStream err);
    }

    public static CommandResult run(Command command, String input, Object... arguments) {
        return run(command, input.getBytes(UTF_8), arguments);
    }

    public static CommandResult run(Command command, byte[] input, Object... arguments) {
        InputStream in = new ByteArrayInputStream(input);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        ByteArrayOutputStream err = new ByteArrayOutputStream();
        int status = new CommandLine(
                        command.create(in, new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8)))
                .execute(Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
        return new CommandResult(status, out.toString(UTF_8), err.toString(UTF_8));
    }
}

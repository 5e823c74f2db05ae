package io.shardgate.local.check;

import io.shardgate.error.ErrorCode;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code ./shardgate check}. */
@Command(name = "check", description = "List what a ClickHouse schema needs and Shardgate lacks. It needs no cluster.")
public final class CheckCommand implements Callable<Integer> {
    @Parameters(arity = "1..*", paramLabel = "FILE", description = "SQL scripts, in the order in which they would run.")
    private List<Path> files = List.of();

    @Spec
    @SuppressWarnings("NullAway.Init") // Picocli sets it before the command runs.
    private CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        PrintWriter out = spec.commandLine().getOut();
        ScriptCheck check = new ScriptCheck();
        for (Path file : files) {
            check.check(file.toString(), read(file)).forEach(out::println);
        }
        out.printf(
                "Statements that run unchanged: %d of %d%n", check.statements() - check.refused(), check.statements());
        return check.refused() == 0 ? 0 : 1;
    }

    private static String read(Path file) throws IOException {
        if (Files.isDirectory(file) || !Files.isReadable(file)) {
            throw ErrorCode.BAD_ARGUMENTS.exception("There is no readable file " + file);
        }
        try {
            return Files.readString(file);
        } catch (CharacterCodingException e) {
            throw ErrorCode.BAD_ARGUMENTS.exception(file + " is not UTF-8. Save it as UTF-8", e);
        }
    }
}

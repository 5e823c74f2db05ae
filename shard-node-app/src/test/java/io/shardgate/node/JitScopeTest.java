package io.shardgate.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.JMException;
import org.junit.jupiter.api.Test;

class JitScopeTest {
    @Test
    void hotSpotTakesTheDirectives() throws IOException, JMException {
        assertThat(JitScope.install()).contains("3 compiler directives added");
    }

    @Test
    void everyDirectiveForOurCodeNamesSomeOfIt() throws IOException {
        String directives = Files.readString(Path.of("src/main/resources/compiler-directives.json"));
        assertThat(Pattern.compile("\"(io/shardgate/[\\w/]+?)/?\\*?\\.\\*\"")
                        .matcher(directives)
                        .results()
                        .map(match -> match.group(1)))
                .isNotEmpty()
                .allMatch(name -> Stream.of("../common", ".")
                        .map(module -> module + "/src/main/java/" + name)
                        .anyMatch(path -> Files.isDirectory(Path.of(path)) || Files.exists(Path.of(path + ".java"))));
    }
}

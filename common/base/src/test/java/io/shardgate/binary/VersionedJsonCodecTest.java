package io.shardgate.binary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class VersionedJsonCodecTest {
    private static final VersionedJsonCodec<Note> CODEC = new VersionedJsonCodec<>("The note", 2, Note.class);

    record Note(String text, int count) {}

    @Test
    void writesItsVersionBeforeTheContent() {
        assertThat(CODEC.write(new Note("a", 3)))
                .asString(UTF_8)
                .isEqualTo("{\"format\":2,\"content\":{\"text\":\"a\",\"count\":3}}");
    }

    @Test
    void aFieldThatAnEarlierVersionLacksReadsAsZero() {
        assertThat(read("{\"format\":1,\"content\":{\"text\":\"a\"}}")).isEqualTo(new Note("a", 0));
    }

    @Test
    void aNewerVersionIsToldApartFromDamage() {
        assertThatThrownBy(() -> read("{\"format\":3,\"content\":[]}"))
                .hasMessageStartingWith("The note has format version 3, and this release reads up to version 2");
        assertThatThrownBy(() -> read("{\"format\":2,\"con")).hasMessageStartingWith("The note is damaged");
    }

    private static Note read(String json) {
        return CODEC.read(json.getBytes(UTF_8));
    }
}

package io.shardgate.io;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FileNameEscaperTest {
    @Test
    void aNameBecomesOnePathSegmentAndReadsBack() {
        String name = "../a_1 +%é";

        assertThat(FileNameEscaper.escape(name)).isEqualTo("%2E%2E%2Fa_1%20%2B%25%C3%A9");
        assertThat(FileNameEscaper.unescape(FileNameEscaper.escape(name))).isEqualTo(name);
    }
}

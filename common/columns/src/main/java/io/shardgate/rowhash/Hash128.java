package io.shardgate.rowhash;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.LittleEndian;
import java.util.HexFormat;

/**
 * A 128-bit hash value. It uses MurmurHash3's mixing steps and is not cryptographic.
 *
 * <p>Deduplication tokens and block IDs are made of these hashes and are stored, so the results of the functions here
 * and in {@link RowHashes} must never change.
 */
public record Hash128(long high, long low) {
    public static final Hash128 ZERO = new Hash128(0, 0);

    public static Hash128 of(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        long[] state = new long[2];
        absorb(state, 0, bytes, 0, bytes.length, 0);
        return finished(state);
    }

    public static Hash128 read(ByteReader in) {
        return new Hash128(in.readLong(), in.readLong());
    }

    public void write(ByteWriter out) {
        out.writeLong(high);
        out.writeLong(low);
    }

    /** Hashes this value followed by another. The order matters. */
    public Hash128 combine(Hash128 next) {
        long[] state = {high, low};
        absorb(state, 0, next.high, next.low);
        return finished(state);
    }

    public Hash128 combine(long number) {
        return combine(new Hash128(0, number));
    }

    public Hash128 combine(String text) {
        return combine(of(text));
    }

    @Override
    public String toString() {
        return HexFormat.of().toHexDigits(high) + HexFormat.of().toHexDigits(low);
    }

    /** Mixes two words into the state at {@code at} and {@code at + 1}. */
    static void absorb(long[] state, int at, long first, long second) {
        long high = nextHigh(state[at], state[at + 1], first);
        state[at] = high;
        state[at + 1] = nextLow(high, state[at + 1], second);
    }

    /**
     * Mixes a byte range into the state: sixteen bytes at a time, then the zero-padded rest, then the length and the
     * salt.
     */
    static void absorb(long[] state, int at, byte[] bytes, int from, int to, long salt) {
        long high = state[at];
        long low = state[at + 1];
        int next = from;
        for (; to - next >= 16; next += 16) {
            high = nextHigh(high, low, LittleEndian.readLong(bytes, next));
            low = nextLow(high, low, LittleEndian.readLong(bytes, next + 8));
        }
        int head = Math.min(8, to - next);
        high = nextHigh(high, low, LittleEndian.read(bytes, next, head));
        low = nextLow(high, low, LittleEndian.read(bytes, next + head, to - next - head));
        high = nextHigh(high, low, to - from);
        state[at] = high;
        state[at + 1] = nextLow(high, low, salt);
    }

    /** Finalizes the state at {@code at}, so that each input bit affects every output bit. */
    static void finish(long[] state, int at) {
        long sum = state[at] + state[at + 1];
        long low = avalanche(state[at + 1] + sum);
        state[at] = avalanche(sum) + low;
        state[at + 1] = low + state[at];
    }

    static Hash128 finished(long[] state) {
        finish(state, 0);
        return new Hash128(state[0], state[1]);
    }

    private static long nextHigh(long high, long low, long word) {
        long mixed = high ^ (Long.rotateLeft(word * 0x87C37B91114253D5L, 31) * 0x4CF5AD432745937FL);
        return (Long.rotateLeft(mixed, 27) + low) * 5 + 0x52DCE729L;
    }

    private static long nextLow(long high, long low, long word) {
        long mixed = low ^ (Long.rotateLeft(word * 0x4CF5AD432745937FL, 33) * 0x87C37B91114253D5L);
        return (Long.rotateLeft(mixed, 31) + high) * 5 + 0x38495AB5L;
    }

    private static long avalanche(long value) {
        long mixed = (value ^ (value >>> 33)) * 0xFF51AFD7ED558CCDL;
        mixed = (mixed ^ (mixed >>> 33)) * 0xC4CEB9FE1A85EC53L;
        return mixed ^ (mixed >>> 33);
    }
}

package io.shardgate.hash;

import io.shardgate.binary.LittleEndian;

/** CityHash 1.0.2, the version that ClickHouse uses. Later versions, and so the usual libraries, give other values. */
public final class CityHash {
    private static final long K0 = 0xc3a5c85c97cb3127L;
    private static final long K1 = 0xb492b66fbe98f273L;
    private static final long K2 = 0x9ae16a3b2f90404fL;
    private static final long K3 = 0xc949d7c7509e6557L;
    private static final int CHUNK = 64;

    /** A 128-bit hash. ClickHouse's compressed blocks store {@code low} and then {@code high}, each little-endian. */
    public record Checksum(long low, long high) {}

    /** The state for long inputs. An instance never escapes a call, so the JIT compiler does not allocate it. */
    private long x;

    private long y;
    private long z;
    private long v0;
    private long v1;
    private long w0;
    private long w1;

    private static final long FOLDING = 0x9ddfea08eb382d69L;

    private CityHash() {}

    public static long hash64(byte[] bytes, int offset, int length) {
        if (length <= 16) {
            return upTo16(bytes, offset, length);
        } else if (length <= 32) {
            return upTo32(bytes, offset, length);
        }
        return length <= CHUNK ? upTo64(bytes, offset, length) : new CityHash().long64(bytes, offset, length);
    }

    public static Checksum hash128(byte[] bytes, int offset, int length) {
        if (length >= 16) {
            return seeded(
                    bytes,
                    offset + 16,
                    length - 16,
                    LittleEndian.readLong(bytes, offset) ^ K3,
                    LittleEndian.readLong(bytes, offset + 8));
        }
        if (length >= 8) {
            return seeded(
                    bytes,
                    offset,
                    0,
                    LittleEndian.readLong(bytes, offset) ^ (length * K0),
                    LittleEndian.readLong(bytes, offset + length - 8) ^ K1);
        }
        return seeded(bytes, offset, length, K0, K1);
    }

    /** CityHash's {@code Hash128to64}, which mixes two words into one. */
    public static long hash128To64(long low, long high) {
        long a = shiftMix((low ^ high) * FOLDING);
        return shiftMix((high ^ a) * FOLDING) * FOLDING;
    }

    /** FarmHash's {@code Fingerprint} of a 128-bit value, which is its counterpart to {@link #hash128To64}. */
    public static long farmFingerprint(long low, long high) {
        long b = (high ^ shiftMix((low ^ high) * FOLDING)) * FOLDING;
        b = (b ^ (b >>> 44)) * FOLDING;
        return (b ^ (b >>> 41)) * FOLDING;
    }

    private static long upTo16(byte[] s, int at, int length) {
        if (length > 8) {
            long last = LittleEndian.readLong(s, at + length - 8);
            return hash128To64(LittleEndian.readLong(s, at), rotate(last + length, length)) ^ last;
        }
        if (length >= 4) {
            return hash128To64(
                    length + (LittleEndian.readUnsignedInt(s, at) << 3),
                    LittleEndian.readUnsignedInt(s, at + length - 4));
        }
        if (length == 0) {
            return K2;
        }
        int front = (s[at] & 0xFF) + ((s[at + length / 2] & 0xFF) << 8);
        int back = length + ((s[at + length - 1] & 0xFF) << 2);
        return shiftMix((front * K2) ^ (back * K3)) * K2;
    }

    private static long upTo32(byte[] s, int at, int length) {
        long a = LittleEndian.readLong(s, at) * K1;
        long b = LittleEndian.readLong(s, at + 8);
        long c = LittleEndian.readLong(s, at + length - 8) * K2;
        long d = LittleEndian.readLong(s, at + length - 16) * K0;
        return hash128To64(rotate(a - b, 43) + rotate(c, 30) + d, a + rotate(b ^ K3, 20) - c + length);
    }

    private static long upTo64(byte[] s, int at, int length) {
        int end = at + length;
        long front = LittleEndian.readLong(s, at) + (length + LittleEndian.readLong(s, end - 16)) * K0;
        long frontTail = LittleEndian.readLong(s, at + 24);
        long back = LittleEndian.readLong(s, at + 16) + LittleEndian.readLong(s, end - 32);
        long backTail = LittleEndian.readLong(s, end - 8);
        long frontSum = front + LittleEndian.readLong(s, at + 8) + LittleEndian.readLong(s, at + 16) + frontTail;
        long backSum = back + LittleEndian.readLong(s, end - 24) + LittleEndian.readLong(s, end - 16) + backTail;
        long frontMix =
                rotations(front, LittleEndian.readLong(s, at + 8), LittleEndian.readLong(s, at + 16), frontTail);
        long backMix =
                rotations(back, LittleEndian.readLong(s, end - 24), LittleEndian.readLong(s, end - 16), backTail);
        return shiftMix(shiftMix((frontSum + backMix) * K2 + (backSum + frontMix) * K0) * K0 + frontMix) * K2;
    }

    private static long rotations(long a, long b, long c, long d) {
        return rotate(a + d, 52) + rotate(a, 37) + rotate(a + b, 7) + rotate(a + b + c, 31);
    }

    private long long64(byte[] s, int at, int length) {
        int end = at + length;
        y = LittleEndian.readLong(s, end - 16) ^ K1;
        v0 = weakSum(s, end - 64, length);
        v1 = weakMix(s, end - 64, length, y);
        w0 = weakSum(s, end - 32, length * K1);
        w1 = weakMix(s, end - 32, length * K1, K0);
        z = (LittleEndian.readLong(s, end - 56) ^ K0) + shiftMix(v1) * K1;
        x = rotate(z + LittleEndian.readLong(s, at), 39) * K1;
        y = rotate(y, 33) * K1;
        for (int chunk = at; end - chunk > CHUNK; chunk += CHUNK) {
            absorb(s, chunk);
        }
        return hash128To64(hash128To64(v0, w0) + shiftMix(y) * K1 + z, hash128To64(v1, w1) + x);
    }

    private static Checksum seeded(byte[] s, int at, int length, long low, long high) {
        return length < 2 * CHUNK
                ? short128(s, at, length, low, high)
                : new CityHash().long128(s, at, length, low, high);
    }

    private static Checksum short128(byte[] s, int at, int length, long low, long high) {
        long a = low;
        long b = high;
        long c;
        long d;
        if (length <= 16) {
            a = shiftMix(a * K1) * K1;
            c = b * K1 + upTo16(s, at, length);
            d = shiftMix(a + (length >= 8 ? LittleEndian.readLong(s, at) : c));
        } else {
            c = hash128To64(LittleEndian.readLong(s, at + length - 8) + K1, a);
            d = hash128To64(b + length, c + LittleEndian.readLong(s, at + length - 16));
            a += d;
            for (int pair = at; pair < at + length - 16; pair += 16) {
                a = (a ^ shiftMix(LittleEndian.readLong(s, pair) * K1) * K1) * K1;
                b ^= a;
                c = (c ^ shiftMix(LittleEndian.readLong(s, pair + 8) * K1) * K1) * K1;
                d ^= c;
            }
        }
        a = hash128To64(a, c);
        b = hash128To64(d, b);
        return new Checksum(a ^ b, hash128To64(b, a));
    }

    private Checksum long128(byte[] s, int at, int length, long low, long high) {
        x = low;
        y = high;
        z = length * K1;
        v0 = rotate(y ^ K1, 49) * K1 + LittleEndian.readLong(s, at);
        v1 = rotate(v0, 42) * K1 + LittleEndian.readLong(s, at + 8);
        w0 = rotate(y + z, 35) * K1 + x;
        w1 = rotate(x + LittleEndian.readLong(s, at + 88), 53) * K1;
        int end = at + length;
        int tail = length % (2 * CHUNK);
        for (int chunk = at; chunk < end - tail; chunk += CHUNK) {
            absorb(s, chunk);
        }
        y += rotate(w0, 37) * K0 + z;
        x += rotate(v0 + z, 49) * K0;
        for (int done = 32; done - 32 < tail; done += 32) {
            y = rotate(y - x, 42) * K0 + v1;
            w0 += LittleEndian.readLong(s, end - done + 16);
            x = rotate(x, 49) * K0 + w0;
            w0 += v0;
            v1 = weakMix(s, end - done, v0, v1);
            v0 = weakSum(s, end - done, v0);
        }
        x = hash128To64(x, v0);
        y = hash128To64(y, w0);
        return new Checksum(hash128To64(x + v1, w1) + y, hash128To64(x + w1, y + v1));
    }

    private void absorb(byte[] s, int at) {
        long nextZ = (rotate(x + y + v0 + LittleEndian.readLong(s, at + 16), 37) * K1) ^ w1;
        y = (rotate(y + v1 + LittleEndian.readLong(s, at + 48), 42) * K1) ^ v0;
        x = rotate(z ^ w0, 33);
        z = nextZ;
        long vSeed = v1 * K1;
        long wSeed = x + w1;
        v0 = weakSum(s, at, vSeed);
        v1 = weakMix(s, at, vSeed, z + w0);
        w0 = weakSum(s, at + 32, wSeed);
        w1 = weakMix(s, at + 32, wSeed, y);
    }

    /** This and {@link #weakMix} give the two words of CityHash's {@code WeakHashLen32WithSeeds}. */
    private static long weakSum(byte[] s, int at, long a) {
        return a
                + LittleEndian.readLong(s, at)
                + LittleEndian.readLong(s, at + 8)
                + LittleEndian.readLong(s, at + 16)
                + LittleEndian.readLong(s, at + 24);
    }

    private static long weakMix(byte[] s, int at, long a, long b) {
        long first = a + LittleEndian.readLong(s, at);
        return rotate(b + first + LittleEndian.readLong(s, at + 24), 21)
                + rotate(first + LittleEndian.readLong(s, at + 8) + LittleEndian.readLong(s, at + 16), 44)
                + first;
    }

    private static long rotate(long word, int by) {
        return Long.rotateRight(word, by);
    }

    private static long shiftMix(long word) {
        return word ^ (word >>> 47);
    }
}

package io.shardgate.function.scalar.hashing;

import static io.shardgate.type.SimpleType.INT32;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.UINT32;
import static io.shardgate.type.SimpleType.UINT64;

import com.dynatrace.hash4j.hashing.Hasher32;
import com.dynatrace.hash4j.hashing.Hashing;
import io.shardgate.binary.BigEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.scalar.hashing.VariadicHash.Style;
import io.shardgate.hash.ByteHasher;
import io.shardgate.hash.CityHash;
import io.shardgate.hash.MurmurHash;
import io.shardgate.hash.SipHash;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DataType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.WideIntegerType;
import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Map;
import java.util.function.Supplier;
import java.util.zip.CRC32;

/** The SQL hash functions. Sharding keys are made of them, so each must match ClickHouse's bit for bit. */
public final class HashFunctions {
    private static final int KAFKA_SEED = 0x9747b28c;

    private static final Map<String, VariadicHash> OF_ROWS = Map.ofEntries(
            stateless("cityHash64", UINT64, Style.CITY, CityHash::hash64),
            stateless("farmFingerprint64", UINT64, Style.FARM, Hashing.farmHashNa()::hashBytesToLong),
            stateless("xxHash32", UINT32, Style.XORED, unsigned(Hashing.xxh32())),
            stateless("xxHash64", UINT64, Style.FOLDED, Hashing.xxh64()::hashBytesToLong),
            stateless("xxh3", UINT64, Style.FOLDED, Hashing.xxh3_64()::hashBytesToLong),
            stateless(
                    "murmurHash2_32",
                    UINT32,
                    Style.XORED,
                    (bytes, at, length) -> MurmurHash.murmur2Hash32(bytes, at, length, 0)),
            stateless("murmurHash2_64", UINT64, Style.XORED, MurmurHash::murmur2Hash64),
            stateless("murmurHash3_32", UINT32, Style.XORED, unsigned(Hashing.murmur3_32())),
            stateless("murmurHash3_64", UINT64, Style.XORED, MurmurHash::murmur3Hash64),
            stateless(
                    "kafkaMurmurHash",
                    UINT32,
                    Style.XORED,
                    (bytes, at, length) -> MurmurHash.murmur2Hash32(bytes, at, length, KAFKA_SEED) & Integer.MAX_VALUE),
            Map.entry("sipHash64", new VariadicHash(UINT64, SipHash::new, Style.REHASHED)),
            Map.entry("halfMD5", new VariadicHash(UINT64, HashFunctions::halfMd5, Style.REHASHED)));

    private HashFunctions() {}

    public static void register(FunctionRegistry registry) {
        OF_ROWS.forEach((name, hash) -> registry.strict(name, 0, FunctionRegistry.ANY, hash::bind));
        registry.strict("sipHash128", 1, FunctionRegistry.ANY, SipHash128Function::bind);
        registry.strict("intHash32", 1, 1, arguments -> arguments.integer(0).map(UINT32, HashFunctions::intHash32));
        registry.strict("intHash64", 1, 1, arguments -> arguments.integer(0).map(UINT64, HashFunctions::intHash64));
        registry.strict("CRC32", 1, 1, arguments -> ofString(arguments.string(0), UINT32, HashFunctions::crc32));
        registry.strict(
                "javaHash",
                1,
                1,
                arguments -> TextCodecs.isString(arguments.type(0)) || arguments.type(0) instanceof WideIntegerType
                        ? ofString(arguments.get(0), INT32, () -> HashFunctions::javaHash)
                        : javaHashOfInteger(arguments));
        registry.strict("jumpConsistentHash", 2, 2, arguments -> {
            int buckets = arguments.constantInt(1, 0);
            if (buckets <= 0) {
                throw arguments.badArguments("needs a positive number of buckets");
            }
            return arguments.integer(0).map(INT32, key -> jump(key, buckets));
        });
        digest(registry, "MD5", "MD5");
        digest(registry, "SHA1", "SHA-1");
        for (int bits : new int[] {224, 256, 384, 512}) {
            digest(registry, "SHA" + bits, "SHA-" + bits);
        }
    }

    static long intHash64(long value) {
        return MurmurHash.fmix64(value ^ 0x4CF2D2BAAE6DA887L);
    }

    static long intHash32(long value) {
        long key = value ^ 0x75D9543DE018BF45L;
        key = ~key + (key << 18);
        key = (key ^ Long.rotateRight(key, 31)) * 21;
        key = (key ^ Long.rotateRight(key, 11)) * 65;
        return (key ^ Long.rotateRight(key, 22)) & 0xFFFF_FFFFL;
    }

    /** Lamping and Veach's jump consistent hash. */
    private static long jump(long key, int buckets) {
        long state = key;
        long bucket = 0;
        for (long next = 0; next < buckets; ) {
            bucket = next;
            state = state * 2862933555777941757L + 1;
            next = (long) ((double) (bucket + 1) * (0x1p31 / (double) ((state >>> 33) + 1)));
        }
        return bucket;
    }

    /** Computes Java's {@code String.hashCode} over signed bytes, so it agrees with Java only on ASCII text. */
    private static long javaHash(byte[] bytes, int offset, int length) {
        int hash = 0;
        for (int at = offset; at < offset + length; at++) {
            hash = 31 * hash + bytes[at];
        }
        return hash;
    }

    private static ExpressionNode javaHashOfInteger(FunctionArguments arguments) {
        ExpressionNode number = arguments.require(
                0, type -> TypeTraits.isIntegral(type) && NumericValues.isSigned(type), "a string or a signed integer");
        return number.type() == INT64 ? number.map(INT32, Long::hashCode) : number.reinterpretAs(INT32);
    }

    private static ByteHasher crc32() {
        CRC32 crc = new CRC32();
        return (bytes, offset, length) -> {
            crc.reset();
            crc.update(bytes, offset, length);
            return crc.getValue();
        };
    }

    private static ByteHasher halfMd5() {
        MessageDigest md5 = digest("MD5");
        byte[] result = new byte[md5.getDigestLength()];
        return (bytes, offset, length) -> {
            md5.update(bytes, offset, length);
            finish(md5, result, 0);
            return BigEndian.readLong(result, 0);
        };
    }

    private static void digest(FunctionRegistry registry, String name, String algorithm) {
        registry.strict(name, 1, 1, arguments -> {
            int width = digest(algorithm).getDigestLength();
            return arguments.string(0).transform(new FixedStringType(width), column -> {
                BytesColumn strings = (BytesColumn) column;
                BytesColumn results = new BytesColumn(width);
                MessageDigest digest = digest(algorithm);
                for (int row = 0; row < strings.size(); row++) {
                    digest.update(strings.bytes(), strings.start(row), strings.length(row));
                    int start = results.beginValue(width);
                    finish(digest, results.bytes(), start);
                    results.endValue(start + width);
                }
                return results;
            });
        });
    }

    private static MessageDigest digest(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw ErrorCode.SUPPORT_IS_DISABLED.exception("This Java runtime has no " + algorithm, e);
        }
    }

    private static void finish(MessageDigest digest, byte[] into, int at) {
        try {
            digest.digest(into, at, digest.getDigestLength());
        } catch (DigestException e) {
            throw new IllegalStateException(e);
        }
    }

    private static ExpressionNode ofString(ExpressionNode string, DataType type, Supplier<ByteHasher> hashers) {
        return string.transform(type, column -> {
            BytesColumn strings = (BytesColumn) column;
            ByteHasher hasher = hashers.get();
            return ColumnLoops.longs(
                    type, strings.size(), row -> hasher.hash(strings.bytes(), strings.start(row), strings.length(row)));
        });
    }

    private static ByteHasher unsigned(Hasher32 hasher) {
        return (bytes, offset, length) -> Integer.toUnsignedLong(hasher.hashBytesToInt(bytes, offset, length));
    }

    private static Map.Entry<String, VariadicHash> stateless(
            String name, SimpleType type, Style style, ByteHasher hasher) {
        return Map.entry(name, new VariadicHash(type, () -> hasher, style));
    }
}

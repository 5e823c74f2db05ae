package io.shardgate.format.nativeformat;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.error.ErrorCode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;

/**
 * Reads the numbers and strings of the native protocol from bytes that arrive in chunks. It asks for the next chunk only
 * when it needs one more byte, so it never waits for what a peer has not promised. What it passes can be copied.
 */
public abstract class WireInput {
    private byte[] bytes = {};
    private int position;
    private int limit;
    private long bytesBefore;
    private @Nullable OutputStream copy;
    private int copiedUpTo;

    /** Waits for the next chunk and gives it to {@link #setChunk}. It gives none at the end of the input. */
    protected abstract void fill() throws IOException;

    protected final void setChunk(byte[] chunk, int length) {
        bytes = chunk;
        limit = length;
    }

    /** Whether some of the present chunk is unread. */
    public final boolean hasBuffered() {
        return position < limit;
    }

    /** Waits for the next byte and returns it without consuming it, or returns -1 at the end of the input. */
    public final int peek() throws IOException {
        if (position == limit) {
            flushCopy();
            bytesBefore += limit;
            position = 0;
            limit = 0;
            copiedUpTo = 0;
            fill();
        }
        return position == limit ? -1 : bytes[position] & 0xFF;
    }

    /** How many bytes have been consumed. */
    public final long offset() {
        return bytesBefore + position;
    }

    public final int readByte() throws IOException {
        requireByte();
        return bytes[position++] & 0xFF;
    }

    public final long readUInt64() throws IOException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
            value |= (long) readByte() << shift;
        }
        return value;
    }

    /** Reads an unsigned LEB128 number. One of 64 bits is negative. */
    public final long readVarUInt() throws IOException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            int next = readByte();
            value |= (long) (next & 0x7F) << shift;
            if (next < 0x80) {
                return value;
            }
        }
        throw ErrorCode.INCORRECT_DATA.exception("A number in a packet has more than 64 bits");
    }

    /**
     * Reads a length or a count, and refuses one above {@code max}.
     *
     * @param what begins the message, as in "The length of a name"
     */
    public final long readCount(String what, long max) throws IOException {
        long count = readVarUInt();
        if (count < 0 || count > max) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    what + " is " + Long.toUnsignedString(count) + ", and the limit is " + max);
        }
        return count;
    }

    /** @param what begins the message of a refusal, as in "a name" */
    public final byte[] readBytes(String what, int maxBytes) throws IOException {
        return readBytes((int) readCount("The length of " + what, maxBytes));
    }

    public final byte[] readBytes(int count) throws IOException {
        byte[] read = new byte[count];
        for (int done = 0; done < count; ) {
            requireByte();
            int some = Math.min(count - done, limit - position);
            System.arraycopy(bytes, position, read, done, some);
            position += some;
            done += some;
        }
        return read;
    }

    /** Reads a string, and refuses one that is not UTF-8, since two such could be taken for the same. */
    public final String readString(String what, int maxBytes) throws IOException {
        try {
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(readBytes(what, maxBytes)))
                    .toString();
        } catch (CharacterCodingException notText) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The bytes of " + what + " are not UTF-8", notText);
        }
    }

    public final void skip(long count) throws IOException {
        for (long left = count; left > 0; ) {
            requireByte();
            int some = (int) Math.min(left, limit - position);
            position += some;
            left -= some;
        }
    }

    /** Skips those of the next strings that are short and wholly in the present chunk, and returns their number. */
    final int skipShortStrings(long most) {
        byte[] chunk = bytes;
        int at = position;
        int count = 0;
        while (count < most && at < limit && chunk[at] >= 0 && chunk[at] < limit - at) {
            at += 1 + chunk[at];
            count++;
        }
        position = at;
        return count;
    }

    public final void transferTo(OutputStream out, long count) throws IOException {
        copyTo(out);
        skip(count);
        copyTo(null);
    }

    /** From now on, writes every byte that is consumed to the stream. Null ends that, and completes the copy. */
    final void copyTo(@Nullable OutputStream out) throws IOException {
        flushCopy();
        copy = out;
        copiedUpTo = position;
    }

    private void flushCopy() throws IOException {
        if (copy != null && position > copiedUpTo) {
            copy.write(bytes, copiedUpTo, position - copiedUpTo);
        }
    }

    private void requireByte() throws IOException {
        if (position == limit && peek() < 0) {
            throw ErrorCode.CANNOT_READ_ALL_DATA.exception("The connection ended in the middle of a packet");
        }
    }
}

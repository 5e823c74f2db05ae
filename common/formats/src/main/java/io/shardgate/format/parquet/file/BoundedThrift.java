package io.shardgate.format.parquet.file;

import java.nio.ByteBuffer;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.protocol.TList;
import shaded.parquet.org.apache.thrift.protocol.TMap;
import shaded.parquet.org.apache.thrift.protocol.TStruct;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** Parses a footer or a page header. Unlike the library's own protocol, it bounds the memory and the nesting. */
final class BoundedThrift extends TCompactProtocol {
    /** Parquet's structures are 8 levels deep. Fields that the library does not know are skipped by recursion. */
    private static final int MAX_DEPTH = 32;

    private static final int MAX_STRING_BYTES = 32 << 20;
    private static final int OBJECT_BYTES = 80;

    private final ReadBudget.Holding memory;
    private int depth;

    private BoundedThrift(FileRange in, ReadBudget.Holding memory) throws TException {
        super(new TIOStreamTransport(in), Math.min(in.remaining(), MAX_STRING_BYTES), in.remaining());
        this.memory = memory;
    }

    /** @param part what the structure is called in an error */
    static <T extends TBase<?, ?>> T read(T empty, String part, FileRange in, ReadBudget.Holding memory) {
        try {
            empty.read(new BoundedThrift(in, memory));
            return empty;
        } catch (TException | RuntimeException failure) {
            throw FileErrors.damaged(part, failure);
        }
    }

    @Override
    public TStruct readStructBegin() throws TException {
        enter(0);
        return super.readStructBegin();
    }

    @Override
    public void readStructEnd() throws TException {
        depth--;
        super.readStructEnd();
    }

    /** A set begins here too. */
    @Override
    public TList readListBegin() throws TException {
        TList list = super.readListBegin();
        enter(list.size);
        return list;
    }

    @Override
    public void readListEnd() {
        depth--;
    }

    @Override
    public void readSetEnd() {
        depth--;
    }

    @Override
    public TMap readMapBegin() throws TException {
        TMap map = super.readMapBegin();
        enter(map.size);
        return map;
    }

    @Override
    public void readMapEnd() {
        depth--;
    }

    @Override
    public String readString() throws TException {
        String text = super.readString();
        memory.add(OBJECT_BYTES + 2L * text.length());
        return text;
    }

    @Override
    public ByteBuffer readBinary() throws TException {
        ByteBuffer bytes = super.readBinary();
        memory.add((long) OBJECT_BYTES + bytes.remaining());
        return bytes;
    }

    private void enter(int elements) {
        FileErrors.require(++depth <= MAX_DEPTH, "its metadata is nested too deeply");
        memory.add(OBJECT_BYTES + (long) Long.BYTES * elements);
    }
}

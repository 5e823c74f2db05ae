package io.shardgate.node.state;

/** For a ledger whose entries add no parts. */
public final class NoOpPartListener implements PartListener {
    @Override
    public void added(Part part) {
        throw new AssertionError(part);
    }

    @Override
    public void removed(Part part) {
        throw new AssertionError(part);
    }
}

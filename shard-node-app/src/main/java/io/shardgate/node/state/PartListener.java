package io.shardgate.node.state;

/** Is told when a part enters or leaves the state, as log entries are applied. */
public interface PartListener {
    void added(Part part);

    void removed(Part part);
}

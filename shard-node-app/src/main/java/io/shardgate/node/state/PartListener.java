package io.shardgate.node.state;

/** Is told when a part becomes active or stops being active, as log entries are applied. */
public interface PartListener {
    void added(Part part);

    void removed(Part part);
}

package io.shardgate.simulation.model;

/** One of a run's two tables, under whatever name it has by now. Inserts go to the first until they are exchanged. */
public enum ModelTable {
    FIRST,
    SECOND;

    public ModelTable other() {
        return this == FIRST ? SECOND : FIRST;
    }
}

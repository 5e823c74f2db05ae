package io.shardgate.gateway.kafka.packing;

import io.shardgate.insert.PieceSpool;

/** A piece of Kafka records, with the last offset of its block. A record's rows are never divided between blocks. */
public record OffsetPiece(long lastOffset, PieceSpool.SpooledPiece piece) {}

package io.shardgate.text.json;

import io.shardgate.text.ValueParser;
import io.shardgate.text.ValuePrinter;

/**
 * How a scalar type converts the value of a typed path.
 *
 * @param quoted parses the contents of a JSON string
 * @param bare parses a JSON number
 */
public record ScalarCodec(ValueParser quoted, ValueParser bare, ValuePrinter printer, boolean isNumber) {}

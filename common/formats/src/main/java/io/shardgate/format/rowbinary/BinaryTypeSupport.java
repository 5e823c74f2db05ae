package io.shardgate.format.rowbinary;

import io.shardgate.error.ErrorCode;
import io.shardgate.format.FormatOutput;
import io.shardgate.settings.Setting;
import io.shardgate.settings.Settings;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.JsonType;

/** Refuses the types whose binary form in ClickHouse is one that Shardgate does not have. */
public final class BinaryTypeSupport {
    private BinaryTypeSupport() {}

    /** Checks a result's columns before any of it is written. */
    public static void checkWritable(FormatOutput output, Setting<Boolean> jsonAsString) {
        for (Field field : output.fields()) {
            checkHasNoStates(field);
            checkJson(field, output.settings(), jsonAsString);
        }
    }

    public static void checkHasNoStates(Field field) {
        if (field.type().leaves().anyMatch(AggregateFunctionType.class::isInstance)) {
            throw ErrorCode.NOT_IMPLEMENTED
                    .exception("The column " + field.name() + " is " + field.type()
                            + ". Shardgate's states are not in ClickHouse's form, so no binary format has them."
                            + " Select their values, with a -Merge function or finalizeAggregation")
                    .withDetail("column", field.name());
        }
    }

    static void checkJson(Field field, Settings settings, Setting<Boolean> jsonAsString) {
        if (!settings.get(jsonAsString) && holdsJson(field.type())) {
            throw ErrorCode.NOT_IMPLEMENTED
                    .exception("The column " + field.name() + " is " + field.type()
                            + ". Binary formats have JSON only as a string of text: set " + jsonAsString.name() + "=1")
                    .withDetail("column", field.name());
        }
    }

    public static boolean holdsJson(DataType type) {
        // Most columns are scalars, and every small insert asks, so those build no stream.
        return type.children().isEmpty()
                ? type.baseType() instanceof JsonType
                : type.leaves().anyMatch(JsonType.class::isInstance);
    }
}

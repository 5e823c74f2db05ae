package io.shardgate.format;

import io.shardgate.settings.Settings;
import io.shardgate.type.Field;
import java.io.InputStream;
import java.util.List;

/** What is to be read, and into which columns. */
public record ReadSource(InputStream stream, List<Field> fields, Settings settings, InputContext context) {}

package io.shardgate.format.delimited;

import io.shardgate.error.ShardgateException;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.ReaderInput;
import io.shardgate.settings.FormatSettings;
import io.shardgate.text.ValueParser;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DataType;
import io.shardgate.type.EnumType;

/** Reads the cells of one {@link CellTarget}. It decides whether a cell is trimmed, and whether it is NULL or omitted. */
final class CellReader {
    final CellTarget target;
    final int column;
    /** Whether an empty cell can be a value, as it is for a string. */
    final boolean hasEmptyValue;

    private final ValueParser parser;
    private final boolean isElement;
    private final boolean isText;
    private final boolean isComposite;
    private final boolean trimsText;
    private final boolean emptyIsOmitted;
    private final boolean takesNull;
    private final boolean isRetired;

    /** Whether this retired field has had a value which its former type does not take. */
    private boolean isUnreadable;

    CellReader(CellTarget target, ReaderInput source, DelimitedDialect dialect) {
        this.target = target;
        column = target.column();
        DataType type = target.field().type();
        DataType base = type.baseType();
        hasEmptyValue = TextCodecs.isString(base)
                || (base instanceof EnumType enumeration && enumeration.names().containsValue(""));
        isRetired = column >= source.firstRetired();
        parser = source.parser(type);
        isElement = target.isElement();
        isText = TextCodecs.isString(base) || base instanceof EnumType;
        isComposite = TextCodecs.isComposite(base);
        trimsText = dialect.trimsStrings();
        emptyIsOmitted = dialect.emptyIsOmitted();
        takesNull = type.isNullable() || source.settings().get(FormatSettings.NULL_AS_DEFAULT);
    }

    /** Appends the cell's value. For a tuple's element that is omitted, it appends nothing. */
    void read(LineSplitter line, int cell, InputBlockBuilder rows) {
        if (!isRetired) {
            readValue(line, cell, rows);
        } else if (!isUnreadable) {
            try {
                readValue(line, cell, rows);
            } catch (ShardgateException misfit) {
                isUnreadable = true;
                rows.discard(column);
            }
        }
    }

    private void readValue(LineSplitter line, int cell, InputBlockBuilder rows) {
        if (!isText || (trimsText && !line.isQuoted(cell))) {
            line.trim(cell);
        }
        if (line.isNull(cell)) {
            appendNull(rows);
        } else if (line.isEmpty(cell) && (!hasEmptyValue || (emptyIsOmitted && !line.isQuoted(cell)))) {
            if (!isElement) {
                rows.omit(column);
            }
        } else if (isComposite && line instanceof TsvLineSplitter) {
            // The backslashes belong to the literal's strings, and its parser undoes them.
            line.parseAsWritten(cell, parser, rows.column(column));
        } else {
            line.parse(cell, parser, isElement ? target.valuesIn(rows) : rows.column(column));
        }
    }

    private void appendNull(InputBlockBuilder rows) {
        DataType type = target.field().type();
        if (!isElement) {
            rows.appendNull(column);
        } else if (type.isNullable()) {
            target.valuesIn(rows).appendZero();
        } else if (!takesNull) {
            throw InputBlockBuilder.nullRefused(type);
        }
    }
}

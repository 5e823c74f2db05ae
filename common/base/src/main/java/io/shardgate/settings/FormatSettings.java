package io.shardgate.settings;

import java.util.List;

/** The settings of the input and output formats. */
public final class FormatSettings {
    public static final Setting<Boolean> SKIP_UNKNOWN_FIELDS =
            Setting.flag("input_format_skip_unknown_fields", true, "Skip fields that name no column.");
    public static final Setting<Boolean> NULL_AS_DEFAULT = Setting.flag(
            "input_format_null_as_default", true, "Read NULL as the default where a column is not Nullable.");
    public static final Setting<Boolean> DEFAULTS_FOR_OMITTED_FIELDS = Setting.flag(
            "input_format_defaults_for_omitted_fields", true, "Give an omitted field its column's DEFAULT, not zero.");
    public static final Setting<Long> ALLOW_ERRORS_NUM =
            Setting.count("input_format_allow_errors_num", 0, "Unreadable rows of text that may be skipped.");
    public static final Setting<Double> ALLOW_ERRORS_RATIO = Setting.number(
            "input_format_allow_errors_ratio", 0, "The share of the rows so far that may be skipped as unreadable.");
    public static final Setting<String> DATE_TIME_INPUT_FORMAT = Setting.choice(
            "date_time_input_format",
            List.of("best_effort", "best_effort_us", "basic"),
            "Which spellings of a time are read.");
    public static final Setting<String> DATE_TIME_OUTPUT_FORMAT = Setting.choice(
            "date_time_output_format",
            List.of("simple", "iso", "unix_timestamp"),
            "Write a time in its zone, as ISO 8601 in UTC, or as seconds since 1970.");
    public static final Setting<Boolean> USE_HEADER_NAMES = Setting.flag(
            "input_format_with_names_use_header", true, "Match a header's names to columns, or else go by position.");
    public static final Setting<Boolean> USE_HEADER_TYPES =
            Setting.flag("input_format_with_types_use_header", true, "Check a header's types against the columns'.");
    public static final Setting<Boolean> IMPORT_NESTED_JSON = Setting.flag(
            "input_format_import_nested_json", false, "Read the field b of a JSON object a into the column a.b.");
    public static final Setting<Boolean> ALLOW_INVALID_UTF8 = Setting.flag(
            "input_format_allow_invalid_utf8", false, "Let text formats store strings that are not UTF-8.");

    public static final Setting<Boolean> JSON_EMPTY_AS_DEFAULT =
            Setting.flag("input_format_json_empty_as_default", false, "Read an empty JSON string as omitted.");
    public static final Setting<Boolean> JSON_THROW_ON_BAD_ESCAPE = Setting.flag(
            "input_format_json_throw_on_bad_escape_sequence",
            true,
            "Refuse a bad escape in a JSON string, or else keep it as it is written.");
    public static final Setting<Boolean> JSON_READ_TUPLES_AS_OBJECTS = Setting.flag(
            "input_format_json_named_tuples_as_objects", true, "Read a named tuple from a JSON object too.");
    public static final Setting<Boolean> JSON_SKIP_UNKNOWN_TUPLE_KEYS = Setting.flag(
            "input_format_json_ignore_unknown_keys_in_named_tuple", true, "Skip keys that name no element of a tuple.");
    public static final Setting<Boolean> JSON_DEFAULTS_FOR_MISSING_TUPLE_KEYS = Setting.flag(
            "input_format_json_defaults_for_missing_elements_in_named_tuple",
            true,
            "Give the elements that an object lacks their types' defaults.");
    public static final Setting<Boolean> JSON_SKIP_DUPLICATED_PATHS = Setting.flag(
            "type_json_skip_duplicated_paths", false, "Keep the first value of a path that a JSON value has twice.");
    public static final Setting<Boolean> BINARY_READ_JSON_AS_STRING = Setting.flag(
            "input_format_binary_read_json_as_string", false, "Read a JSON column from RowBinary as a string.");

    public static final Setting<String> CSV_DELIMITER =
            new Setting<>("format_csv_delimiter", ",", FormatSettings::parseDelimiter, "What separates CSV fields.");
    public static final Setting<String> CSV_NULL =
            Setting.text("format_csv_null_representation", "\\N", "NULL in CSV.");
    public static final Setting<Boolean> CSV_SINGLE_QUOTES =
            Setting.flag("format_csv_allow_single_quotes", false, "Let single quotes enclose a CSV field.");
    public static final Setting<Boolean> CSV_DOUBLE_QUOTES =
            Setting.flag("format_csv_allow_double_quotes", true, "Let double quotes enclose a CSV field that is read.");
    public static final Setting<Boolean> CSV_TRIM =
            Setting.flag("input_format_csv_trim_whitespaces", true, "Drop spaces around unquoted CSV strings.");
    public static final Setting<Boolean> CSV_EMPTY_AS_DEFAULT =
            Setting.flag("input_format_csv_empty_as_default", true, "Read an empty, unquoted CSV field as omitted.");
    public static final Setting<Boolean> CSV_DETECT_HEADER =
            Setting.flag("input_format_csv_detect_header", true, "Take a first CSV row of column names as a header.");
    public static final Setting<Long> CSV_SKIP_FIRST_LINES =
            Setting.count("input_format_csv_skip_first_lines", 0, "Lines to skip at the start of CSV.");
    public static final Setting<Boolean> CSV_VARIABLE_COLUMNS = Setting.flag(
            "input_format_csv_allow_variable_number_of_columns",
            false,
            "Let CSV rows have too few or too many fields.");
    public static final Setting<Boolean> CSV_READ_TUPLES_AS_FIELDS = Setting.flag(
            "input_format_csv_deserialize_separate_columns_into_tuple",
            true,
            "Read each element of a tuple from a CSV field of its own.");
    public static final Setting<Boolean> CSV_WRITE_TUPLES_AS_FIELDS = Setting.flag(
            "output_format_csv_serialize_tuple_into_separate_columns",
            true,
            "Write each element of a tuple as a CSV field of its own.");
    public static final Setting<Boolean> CSV_HEADER_NAMES_TUPLE_ELEMENTS = Setting.flag(
            "output_format_csv_header_serialize_tuple_into_separate_columns",
            true,
            "Name each of a tuple's fields in a CSV header, and not the tuple.");

    public static final Setting<String> TSV_NULL =
            Setting.text("format_tsv_null_representation", "\\N", "NULL in TSV.");
    public static final Setting<Boolean> TSV_EMPTY_AS_DEFAULT =
            Setting.flag("input_format_tsv_empty_as_default", false, "Read an empty TSV field as omitted.");
    public static final Setting<Boolean> TSV_DETECT_HEADER =
            Setting.flag("input_format_tsv_detect_header", true, "Take a first TSV row of column names as a header.");
    public static final Setting<Long> TSV_SKIP_FIRST_LINES =
            Setting.count("input_format_tsv_skip_first_lines", 0, "Lines to skip at the start of TSV.");
    public static final Setting<Boolean> TSV_VARIABLE_COLUMNS = Setting.flag(
            "input_format_tsv_allow_variable_number_of_columns",
            false,
            "Let TSV rows have too few or too many fields.");

    public static final Setting<Boolean> JSON_QUOTE_64_BIT_INTEGERS = Setting.flag(
            "output_format_json_quote_64bit_integers", false, "Write integers of 64 bits or more as JSON strings.");
    public static final Setting<Boolean> JSON_QUOTE_DECIMALS =
            Setting.flag("output_format_json_quote_decimals", false, "Write decimals as JSON strings.");
    public static final Setting<Boolean> JSON_QUOTE_DENORMALS =
            Setting.flag("output_format_json_quote_denormals", false, "Write inf and nan as JSON strings, not null.");
    public static final Setting<Boolean> JSON_ESCAPE_SLASHES =
            Setting.flag("output_format_json_escape_forward_slashes", true, "Write / as \\/ in JSON strings.");
    public static final Setting<Boolean> JSON_WRITE_TUPLES_AS_OBJECTS = Setting.flag(
            "output_format_json_named_tuples_as_objects", true, "Write a named tuple as a JSON object, not an array.");
    public static final Setting<Boolean> JSON_SKIP_NULLS_IN_TUPLES = Setting.flag(
            "output_format_json_skip_null_value_in_named_tuples", false, "Leave out a named tuple's NULL elements.");
    public static final Setting<Boolean> JSON_VALIDATE_UTF8 = Setting.flag(
            "output_format_json_validate_utf8", false, "Replace bytes that are not UTF-8 in every JSON format.");
    public static final Setting<Boolean> JSON_PRETTY_PRINT =
            Setting.flag("output_format_json_pretty_print", true, "Indent nested values in the format JSON.");
    public static final Setting<Boolean> BINARY_WRITE_JSON_AS_STRING = Setting.flag(
            "output_format_binary_write_json_as_string", false, "Write a JSON column to RowBinary as a string.");
    public static final Setting<Boolean> NATIVE_WRITE_JSON_AS_STRING = Setting.flag(
            "output_format_native_write_json_as_string", false, "Write a JSON column to Native as strings.");
    public static final Setting<Long> PRETTY_MAX_ROWS =
            Setting.count("output_format_pretty_max_rows", 1000, "Rows that PrettyCompact shows.");

    public static final Setting<Boolean> PARQUET_IGNORE_CASE = Setting.flag(
            "input_format_parquet_case_insensitive_column_matching",
            false,
            "Ignore letter case in the names of a Parquet file's columns.");
    public static final Setting<Boolean> PARQUET_ALLOW_MISSING_COLUMNS = Setting.flag(
            "input_format_parquet_allow_missing_columns",
            true,
            "Give the columns that a Parquet file lacks their defaults.");
    public static final Setting<Boolean> PARQUET_STRING_AS_TEXT = Setting.flag(
            "output_format_parquet_string_as_string", true, "Mark a String as text in Parquet, if it is UTF-8.");
    public static final Setting<Boolean> PARQUET_FIXED_STRING_AS_FIXED = Setting.flag(
            "output_format_parquet_fixed_string_as_fixed_byte_array",
            true,
            "Write a FixedString to Parquet with a fixed length, and not as a String.");
    public static final Setting<Boolean> PARQUET_ENUM_AS_NAMES = Setting.flag(
            "output_format_parquet_enum_as_byte_array",
            true,
            "Write an enum to Parquet by its names, and not its numbers.");
    public static final Setting<Boolean> PARQUET_DATE_AS_NUMBER =
            Setting.flag("output_format_parquet_date_as_uint16", false, "Write a Date to Parquet as a UInt16.");
    public static final Setting<Boolean> PARQUET_DATETIME_AS_NUMBER =
            Setting.flag("output_format_parquet_datetime_as_uint32", false, "Write a DateTime to Parquet as a UInt32.");
    public static final Setting<String> PARQUET_COMPRESSION = Setting.choice(
            "output_format_parquet_compression_method",
            List.of("zstd", "snappy", "lz4", "gzip", "brotli", "none"),
            "The codec of a Parquet result. Brotli is only read.");

    public static final Setting<Boolean> HTTP_COMPRESSION =
            Setting.flag("enable_http_compression", false, "Compress a result as Accept-Encoding allows.");

    static final List<Setting<?>> ALL = List.of(
            SKIP_UNKNOWN_FIELDS,
            NULL_AS_DEFAULT,
            DEFAULTS_FOR_OMITTED_FIELDS,
            ALLOW_ERRORS_NUM,
            ALLOW_ERRORS_RATIO,
            DATE_TIME_INPUT_FORMAT,
            DATE_TIME_OUTPUT_FORMAT,
            USE_HEADER_NAMES,
            USE_HEADER_TYPES,
            IMPORT_NESTED_JSON,
            ALLOW_INVALID_UTF8,
            JSON_EMPTY_AS_DEFAULT,
            JSON_THROW_ON_BAD_ESCAPE,
            JSON_READ_TUPLES_AS_OBJECTS,
            JSON_SKIP_UNKNOWN_TUPLE_KEYS,
            JSON_DEFAULTS_FOR_MISSING_TUPLE_KEYS,
            JSON_SKIP_DUPLICATED_PATHS,
            BINARY_READ_JSON_AS_STRING,
            CSV_DELIMITER,
            CSV_NULL,
            CSV_SINGLE_QUOTES,
            CSV_DOUBLE_QUOTES,
            CSV_TRIM,
            CSV_EMPTY_AS_DEFAULT,
            CSV_DETECT_HEADER,
            CSV_SKIP_FIRST_LINES,
            CSV_VARIABLE_COLUMNS,
            CSV_READ_TUPLES_AS_FIELDS,
            CSV_WRITE_TUPLES_AS_FIELDS,
            CSV_HEADER_NAMES_TUPLE_ELEMENTS,
            TSV_NULL,
            TSV_EMPTY_AS_DEFAULT,
            TSV_DETECT_HEADER,
            TSV_SKIP_FIRST_LINES,
            TSV_VARIABLE_COLUMNS,
            JSON_QUOTE_64_BIT_INTEGERS,
            JSON_QUOTE_DECIMALS,
            JSON_QUOTE_DENORMALS,
            JSON_ESCAPE_SLASHES,
            JSON_WRITE_TUPLES_AS_OBJECTS,
            JSON_SKIP_NULLS_IN_TUPLES,
            JSON_VALIDATE_UTF8,
            JSON_PRETTY_PRINT,
            BINARY_WRITE_JSON_AS_STRING,
            NATIVE_WRITE_JSON_AS_STRING,
            PRETTY_MAX_ROWS,
            PARQUET_IGNORE_CASE,
            PARQUET_ALLOW_MISSING_COLUMNS,
            PARQUET_STRING_AS_TEXT,
            PARQUET_FIXED_STRING_AS_FIXED,
            PARQUET_ENUM_AS_NAMES,
            PARQUET_DATE_AS_NUMBER,
            PARQUET_DATETIME_AS_NUMBER,
            PARQUET_COMPRESSION,
            HTTP_COMPRESSION);

    private FormatSettings() {}

    private static String parseDelimiter(String text) {
        if (!text.matches("[\\p{ASCII}&&[^\"\\r\\n]]")) {
            throw new IllegalArgumentException("one ASCII character other than a quote or a line break");
        }
        return text;
    }
}

package io.shardgate.error;

import java.util.Arrays;

/** ClickHouse's error codes. Each has the kind that its failures usually are. */
public enum ErrorCode {
    CANNOT_PARSE_TEXT(6, ErrorKind.INVALID),
    DUPLICATE_COLUMN(15, ErrorKind.INVALID),
    NO_SUCH_COLUMN_IN_TABLE(16, ErrorKind.INVALID),
    NUMBER_OF_COLUMNS_DOESNT_MATCH(20, ErrorKind.INVALID),
    CANNOT_PARSE_ESCAPE_SEQUENCE(25, ErrorKind.INVALID),
    CANNOT_PARSE_QUOTED_STRING(26, ErrorKind.INVALID),
    CANNOT_PARSE_INPUT_ASSERTION_FAILED(27, ErrorKind.INVALID),
    CANNOT_READ_ALL_DATA(33, ErrorKind.INVALID),
    BAD_ARGUMENTS(36, ErrorKind.INVALID),
    CANNOT_PARSE_DATE(38, ErrorKind.INVALID),
    CHECKSUM_DOESNT_MATCH(40, ErrorKind.INVALID),
    CANNOT_PARSE_DATETIME(41, ErrorKind.INVALID),
    NUMBER_OF_ARGUMENTS_DOESNT_MATCH(42, ErrorKind.INVALID),
    ILLEGAL_TYPE_OF_ARGUMENT(43, ErrorKind.INVALID),
    ILLEGAL_COLUMN(44, ErrorKind.INVALID),
    UNKNOWN_FUNCTION(46, ErrorKind.NOT_FOUND),
    UNKNOWN_IDENTIFIER(47, ErrorKind.NOT_FOUND),
    NOT_IMPLEMENTED(48, ErrorKind.INVALID),
    LOGICAL_ERROR(49, ErrorKind.INTERNAL),
    UNKNOWN_TYPE(50, ErrorKind.NOT_FOUND),
    TYPE_MISMATCH(53, ErrorKind.INVALID),
    STORAGE_REQUIRES_PARAMETER(55, ErrorKind.INVALID),
    UNKNOWN_STORAGE(56, ErrorKind.NOT_FOUND),
    TABLE_ALREADY_EXISTS(57, ErrorKind.CONFLICT),
    ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER(59, ErrorKind.INVALID),
    UNKNOWN_TABLE(60, ErrorKind.NOT_FOUND),
    SYNTAX_ERROR(62, ErrorKind.INVALID),
    ARGUMENT_OUT_OF_BOUND(69, ErrorKind.INVALID),
    CANNOT_CONVERT_TYPE(70, ErrorKind.INVALID),
    CANNOT_PARSE_NUMBER(72, ErrorKind.INVALID),
    UNKNOWN_FORMAT(73, ErrorKind.NOT_FOUND),
    CANNOT_READ_FROM_FILE_DESCRIPTOR(74, ErrorKind.UNAVAILABLE),
    CANNOT_WRITE_TO_FILE_DESCRIPTOR(75, ErrorKind.UNAVAILABLE),
    INCORRECT_QUERY(80, ErrorKind.INVALID),
    UNKNOWN_DATABASE(81, ErrorKind.NOT_FOUND),
    DATABASE_ALREADY_EXISTS(82, ErrorKind.CONFLICT),
    UNKNOWN_COMPRESSION_METHOD(89, ErrorKind.UNSUPPORTED_ENCODING),
    UNKNOWN_SETTING(115, ErrorKind.NOT_FOUND),
    INCORRECT_DATA(117, ErrorKind.INVALID),
    INCORRECT_RESULT_OF_SCALAR_SUBQUERY(125, ErrorKind.INVALID),
    CANNOT_READ_ARRAY_FROM_TEXT(130, ErrorKind.INVALID),
    TOO_LARGE_STRING_SIZE(131, ErrorKind.INVALID),
    ILLEGAL_DIVISION(153, ErrorKind.INVALID),
    TIMEOUT_EXCEEDED(159, ErrorKind.UNAVAILABLE),
    TOO_MANY_COLUMNS(161, ErrorKind.INVALID),
    READONLY(164, ErrorKind.FORBIDDEN),
    TOO_DEEP_AST(167, ErrorKind.INVALID),
    TOO_BIG_AST(168, ErrorKind.INVALID),
    CYCLIC_ALIASES(174, ErrorKind.INVALID),
    MULTIPLE_EXPRESSIONS_FOR_ALIAS(179, ErrorKind.INVALID),
    ILLEGAL_FINAL(181, ErrorKind.INVALID),
    ILLEGAL_AGGREGATION(184, ErrorKind.INVALID),
    SIZES_OF_ARRAYS_DONT_MATCH(190, ErrorKind.INVALID),
    TOO_MANY_SIMULTANEOUS_QUERIES(202, ErrorKind.UNAVAILABLE),
    NETWORK_ERROR(210, ErrorKind.UNAVAILABLE),
    NOT_AN_AGGREGATE(215, ErrorKind.INVALID),
    UNKNOWN_FORMAT_VERSION(234, ErrorKind.INVALID),
    MEMORY_LIMIT_EXCEEDED(241, ErrorKind.UNAVAILABLE),
    TABLE_IS_READ_ONLY(242, ErrorKind.UNAVAILABLE),
    NOT_ENOUGH_SPACE(243, ErrorKind.UNAVAILABLE),
    CORRUPTED_DATA(246, ErrorKind.INVALID),
    TOO_MANY_PARTS(252, ErrorKind.UNAVAILABLE),
    UNION_ALL_RESULT_STRUCTURES_MISMATCH(258, ErrorKind.INVALID),
    CANNOT_DECOMPRESS(271, ErrorKind.INVALID),
    TOO_FEW_LIVE_REPLICAS(285, ErrorKind.UNAVAILABLE),
    LIMIT_EXCEEDED(290, ErrorKind.TOO_LARGE),
    TOO_DEEP_RECURSION(306, ErrorKind.INVALID),
    UNKNOWN_STATUS_OF_INSERT(319, ErrorKind.UNAVAILABLE),
    VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE(321, ErrorKind.INVALID),
    SUPPORT_IS_DISABLED(344, ErrorKind.INVALID),
    CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN(349, ErrorKind.INVALID),
    ALL_REPLICAS_ARE_STALE(369, ErrorKind.UNAVAILABLE),
    SESSION_NOT_FOUND(372, ErrorKind.NOT_FOUND),
    CANNOT_PARSE_UUID(376, ErrorKind.INVALID),
    NO_COMMON_TYPE(386, ErrorKind.INVALID),
    FUNCTION_THROW_IF_VALUE_IS_NON_ZERO(395, ErrorKind.INVALID),
    DECIMAL_OVERFLOW(407, ErrorKind.INVALID),
    CANNOT_COMPILE_REGEXP(427, ErrorKind.INVALID),
    UNKNOWN_QUERY_PARAMETER(456, ErrorKind.INVALID),
    CANNOT_PARSE_BOOL(467, ErrorKind.INVALID),
    ACCESS_DENIED(497, ErrorKind.FORBIDDEN),
    AUTHENTICATION_FAILED(516, ErrorKind.UNAUTHENTICATED),
    DISTRIBUTED_TOO_MANY_PENDING_BYTES(574, ErrorKind.UNAVAILABLE),
    INVALID_SHARD_ID(577, ErrorKind.INVALID),
    CANNOT_PARSE_IPV4(675, ErrorKind.INVALID),
    CANNOT_PARSE_IPV6(676, ErrorKind.INVALID),
    UNKNOWN_ELEMENT_OF_ENUM(691, ErrorKind.INVALID),
    CLUSTER_DOESNT_EXIST(701, ErrorKind.NOT_FOUND),
    KEEPER_EXCEPTION(999, ErrorKind.UNAVAILABLE);

    private final int number;
    private final ErrorKind kind;

    ErrorCode(int number, ErrorKind kind) {
        this.number = number;
        this.kind = kind;
    }

    /** The code with this number. A number that only a newer release knows gives {@link #LOGICAL_ERROR}. */
    public static ErrorCode of(int number) {
        return Arrays.stream(values())
                .filter(code -> code.number == number)
                .findAny()
                .orElse(LOGICAL_ERROR);
    }

    public int number() {
        return number;
    }

    public ErrorKind kind() {
        return kind;
    }

    public ShardgateException exception(String message) {
        return new ShardgateException(this, message, null);
    }

    public ShardgateException exception(String message, Throwable cause) {
        return new ShardgateException(this, message, cause);
    }
}

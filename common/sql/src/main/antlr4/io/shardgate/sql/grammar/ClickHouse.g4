/*
 * The part of ClickHouse's SQL that Shardgate implements. Every decision needs only a few tokens of lookahead, so that
 * parsing is linear in SLL mode. What is left out on purpose is named in UnsupportedSyntax.java.
 */
grammar ClickHouse;

options { caseInsensitive = true; }

wholeStatement  : statement (FORMAT format=name settings?)? ';'* EOF;
wholeQuery      : query EOF;
wholeExpression : item EOF;
wholeType       : type EOF;

statement
    : query settings?                                                                           # queryStatement
    | INSERT INTO TABLE? table ('(' columnName (',' columnName)* ')')? settings?
      (VALUES | FORMAT name | query settings?)                                                  # insert
    | SET assignments                                                                           # set
    | USE name                                                                                  # use
    | (DESCRIBE | DESC) TABLE? table settings?                                                  # describe
    | EXISTS (TABLE | VIEW)? table                                                              # exists
    | SHOW CREATE (TABLE | VIEW)? table                                                         # showCreate
    | SHOW DATABASES (LIKE value)?                                                              # showDatabases
    | SHOW FULL? TABLES ((FROM | IN) name)? (LIKE value)?                                       # showTables
    | CREATE DATABASE ifNotExists? name cluster? (ENGINE '='? engine=name)?                     # createDatabase
    | CREATE TABLE ifNotExists? table cluster? elements?
      (AS like=table storage? | storage (AS like=table)?)? (COMMENT STRING)?                    # createTable
    | CREATE MATERIALIZED VIEW ifNotExists? table cluster? (TO target=table)? elements? storage?
      AS query                                                                                  # createView
    | DROP DATABASE ifExists? name cluster? sync?                                               # dropDatabase
    | DROP (TABLE | VIEW) ifExists? table cluster? sync?                                        # dropTable
    | ALTER TABLE table cluster? (alteration (',' alteration)* | DROP PARTITION partition)      # alter
    | TRUNCATE TABLE? ifExists? table cluster? sync?                                            # truncate
    | OPTIMIZE TABLE table cluster? FINAL?                                                      # optimize
    | SYSTEM FLUSH DISTRIBUTED (cluster table | table cluster?) settings?                       # flush
    | SYSTEM (STOP | START) DISTRIBUTED SENDS (cluster table? | table cluster?)?                # switchSends
    | SYSTEM (SYNC | RESTORE) REPLICA (cluster table | table cluster?)                          # repairReplica
    | SYSTEM DROP REPLICA value                                                                 # dropReplica
    ;

ifNotExists : IF NOT EXISTS;
ifExists    : IF EXISTS;
cluster     : ON CLUSTER (name | STRING);
sync        : SYNC | NO DELAY;
partition   : ID value | expression;
settings    : SETTINGS assignments;
assignments : assignment (',' assignment)*;
assignment  : name '=' (value | word | TRUE | FALSE);
value       : STRING | number | parameter;
number      : ('-' | '+')? NUMBER;

// Tables

elements : '(' element (',' element)* ','? ')';
element  : index | PRIMARY KEY expression | column;
index    : INDEX name expression TYPE word ('(' (value (',' value)*)? ')')? (GRANULARITY NUMBER)?;

column
    : columnName type? nullability? ((DEFAULT | MATERIALIZED) expression nullability?)? (COMMENT STRING)?
      (CODEC '(' codec (',' codec)* ')' (COMMENT STRING)?)? (PRIMARY KEY)?
    ;
nullability : NOT? NULL;
codec       : word ('(' (number (',' number)*)? ')')?;

type         : (WORD | ARRAY) ('(' (typeArgument (',' typeArgument)*)? ')')? TYPE_MODIFIER?;
typeArgument : anyName? type | number | STRING ('=' number)?;

storage       : engineClause storageClause* | storageClause+;
engineClause  : ENGINE '='? (word | NULL) ('(' (expression (',' expression)*)? ')')?;
storageClause : (PARTITION BY | ORDER BY | PRIMARY KEY) expression | settings;

alteration
    : ADD COLUMN ifNotExists? column (FIRST | AFTER columnName)?
    | MODIFY SETTING assignments
    ;

// Queries

query     : queryTerm union*;
union     : UNION (ALL | DISTINCT) queryTerm;
queryTerm : select | '(' query ')';
subquery  : '(' select union* ')';

select
    : (WITH withItem (',' withItem)*)?
      SELECT (DISTINCT (ON '(' limitKeys+=item (',' limitKeys+=item)* ')')? | ALL)? selectItem (',' selectItem)*
      (','? FROM source join*)?
      (PREWHERE filters+=item)?
      (WHERE filters+=item)?
      (GROUP BY groups+=item (',' groups+=item)*)?
      (HAVING having=item)?
      (ORDER BY order (',' order)*)?
      (LIMIT perKey=value BY limitKeys+=item (',' limitKeys+=item)*)?
      (LIMIT (offset=value ',')? limit=value)?
      (OFFSET laterOffset=value)?
    ;
withItem   : name AS '(' query ')' | expression AS anyName;
selectItem : (name '.')* '*' | expression alias?;
order      : item (ASC | DESC)? (NULLS (FIRST | LAST))?;
alias      : AS anyName | freeWord | QUOTED_NAME;
source     : (table | call | '(' query ')') alias? FINAL?;

join
    : (',' | GLOBAL? CROSS JOIN) source
    | (LEFT | INNER)? ARRAY JOIN arrays+=item (',' arrays+=item)*
    | GLOBAL? ALL? (INNER | side=(LEFT | RIGHT | FULL) OUTER?)? JOIN source
      (ON on=item | USING ('(' columnName (',' columnName)* ')' | columnName (',' columnName)*))
    ;

// Expressions. The alternatives of a rule go from the tightest binding to the loosest.

item : expression (AS anyName)?;

expression
    : operand                                                                                   # plain
    | NOT expression                                                                            # negation
    | expression op=AND expression                                                              # logic
    | expression op=OR expression                                                               # logic
    | <assoc=right> expression '?' expression ':' expression                                    # ternary
    ;

operand
    : NUMBER                                                                                    # numeral
    | STRING                                                                                    # string
    | (TRUE | FALSE | NULL)                                                                     # constant
    | WORD STRING                                                                               # typedString
    | parameter                                                                                 # placeholder
    | CASE subject=expression? (WHEN when+=expression THEN then+=expression)+
      (ELSE otherwise=expression)? END                                                          # choice
    | CAST '(' expression (AS type | ',' STRING) ')'                                            # cast
    | EXTRACT '(' WORD FROM expression ')'                                                      # extraction
    | INTERVAL (STRING WORD? | (number | parameter | name | '(' expression ')') WORD)           # interval
    | EXISTS subquery                                                                           # existence
    | call                                                                                      # invocation
    | name ('.' anyName)*                                                                       # reference
    | subquery                                                                                  # nestedQuery
    | '(' (item (',' item)* trailing=','?)? ')'                                                 # parenthesized
    | '[' (item (',' item)*)? ']'                                                               # array
    | '{' (value ':' expression (',' value ':' expression)*)? '}'                               # map
    | operand '[' expression ']'                                                                # subscript
    | operand '::' type                                                                         # postfixCast
    | op=('-' | '+') operand                                                                    # sign
    | operand op=('*' | '/' | '%' | DIV | MOD) operand                                          # binary
    | operand op=('+' | '-') operand                                                            # binary
    | operand op='||' operand                                                                   # concatenation
    | operand op=('=' | '==' | '!=' | '<>' | '<' | '<=' | '>' | '>=' | REGEXP) operand          # binary
    | operand NOT? op=(LIKE | ILIKE) operand                                                    # like
    | operand GLOBAL? NOT? IN operand                                                           # membership
    | operand NOT? BETWEEN operand AND operand                                                  # between
    | operand IS NOT? NULL                                                                      # nullTest
    | operand (IS NOT? DISTINCT FROM | '<=>') operand                                           # distinction
    ;

call      : functionName arguments arguments?;
arguments : '(' (DISTINCT? (asterisk='*' | item ((',' item)* | FROM item (FOR item)?)))? ')';
parameter : '{' word ':' type '}';

// Names. A keyword is a name wherever that is not ambiguous.

table        : (database=name '.' anyName | name);
columnName   : anyName ('.' anyName)*;
anyName      : name | reservedWord;
name         : word | QUOTED_NAME | '{' word ':' IDENTIFIER '}';
word         : functionName | CAST | INTERVAL;
functionName : freeWord | clauseWord;

// May be an alias without AS.
freeWord
    : WORD | TYPE_MODIFIER | ADD | AFTER | ALTER | CLUSTER | CODEC | COLUMN | COMMENT | CREATE | DATABASE
    | DATABASES | DELAY | DESCRIBE | DISTRIBUTED | DROP | ENGINE | EXISTS | EXTRACT | FIRST | FLUSH | GRANULARITY
    | ID | IDENTIFIER | IF | INDEX | INSERT | KEY | LAST | MODIFY | NO | NULLS | OPTIMIZE | PARTITION | PRIMARY
    | REPLICA | RESTORE | SENDS | SET | SETTING | SHOW | START | STOP | SYNC | SYSTEM | TABLE | TABLES | TO
    | TRUNCATE | TYPE | USE | VALUES | VIEW
    ;

// May follow an expression or a table, so it is an alias only after AS.
clauseWord
    : UNIMPLEMENTED | ALL | AND | ARRAY | AS | ASC | BETWEEN | BY | CROSS | DEFAULT | DESC | DIV | ELSE | END
    | FINAL | FOR | FORMAT | FULL | GLOBAL | GROUP | HAVING | ILIKE | IN | INNER | INTO | IS | JOIN | LEFT | LIKE
    | LIMIT | MATERIALIZED | MOD | OFFSET | ON | OR | ORDER | OUTER | PREWHERE | REGEXP | RIGHT | SETTINGS | THEN
    | UNION | USING | WHERE
    ;

reservedWord
    : CASE | DISTINCT | FALSE | FROM | NOT | NULL | SELECT | TRUE | WHEN | WITH
    ;

ADD: 'add'; AFTER: 'after'; ALL: 'all'; ALTER: 'alter'; AND: 'and'; ARRAY: 'array'; AS: 'as'; ASC: 'asc' 'ending'?;
BETWEEN: 'between'; BY: 'by'; CASE: 'case'; CAST: 'cast'; CLUSTER: 'cluster'; CODEC: 'codec'; COLUMN: 'column';
COMMENT: 'comment'; CREATE: 'create'; CROSS: 'cross'; DATABASE: 'database'; DATABASES: 'databases';
DEFAULT: 'default'; DELAY: 'delay'; DESC: 'desc' 'ending'?; DESCRIBE: 'describe'; DISTINCT: 'distinct';
DISTRIBUTED: 'distributed'; DIV: 'div'; DROP: 'drop'; ELSE: 'else'; END: 'end'; ENGINE: 'engine'; EXISTS: 'exists';
EXTRACT: 'extract'; FALSE: 'false'; FINAL: 'final'; FIRST: 'first'; FLUSH: 'flush'; FOR: 'for'; FORMAT: 'format';
FROM: 'from'; FULL: 'full'; GLOBAL: 'global'; GRANULARITY: 'granularity'; GROUP: 'group'; HAVING: 'having'; ID: 'id';
IDENTIFIER: 'identifier'; IF: 'if'; ILIKE: 'ilike'; IN: 'in'; INDEX: 'index'; INNER: 'inner'; INSERT: 'insert';
INTERVAL: 'interval'; INTO: 'into'; IS: 'is'; JOIN: 'join'; KEY: 'key'; LAST: 'last'; LEFT: 'left'; LIKE: 'like';
LIMIT: 'limit'; MATERIALIZED: 'materialized'; MOD: 'mod'; MODIFY: 'modify'; NO: 'no'; NOT: 'not'; NULL: 'null';
NULLS: 'nulls'; OFFSET: 'offset'; ON: 'on'; OPTIMIZE: 'optimize'; OR: 'or'; ORDER: 'order'; OUTER: 'outer';
PARTITION: 'partition'; PREWHERE: 'prewhere'; PRIMARY: 'primary'; REGEXP: 'regexp'; REPLICA: 'replica';
RESTORE: 'restore'; RIGHT: 'right'; SELECT: 'select'; SENDS: 'sends'; SET: 'set'; SETTING: 'setting';
SETTINGS: 'settings'; SHOW: 'show'; START: 'start'; STOP: 'stop'; SYNC: 'sync'; SYSTEM: 'system'; TABLE: 'table';
TABLES: 'tables'; THEN: 'then'; TO: 'to'; TRUE: 'true'; TRUNCATE: 'truncate'; TYPE: 'type'; UNION: 'union';
USE: 'use'; USING: 'using'; VALUES: 'values'; VIEW: 'view'; WHEN: 'when'; WHERE: 'where'; WITH: 'with';

TYPE_MODIFIER : 'precision' | 'signed' | 'unsigned' | 'varying';

// Were these plain words, `a ANY JOIN b` would be read as an ordinary join of a table with an alias.
UNIMPLEMENTED
    : 'alias' | 'anti' | 'any' | 'apply' | 'asof' | 'collate' | 'ephemeral' | 'except' | 'fetch' | 'filter' | 'ignore'
    | 'intersect' | 'local' | 'natural' | 'over' | 'paste' | 'qualify' | 'replace' | 'respect' | 'sample' | 'semi' | 'ttl'
    | 'window'
    ;

NUMBER      : '0x' [0-9a-f]+ | '0b' [01]+ | (DIGITS ('.' DIGITS?)? | '.' DIGITS) ('e' [+-]? DIGITS)?;
WORD        : [a-z0-9_] [a-z0-9_$]*;
STRING      : '\'' (~['\\] | '\\' . | '\'\'')* '\'';
QUOTED_NAME : '`' (~[`\\] | '\\' . | '``')+ '`' | '"' (~["\\] | '\\' . | '""')+ '"';
ARROW       : '->';

// Comments never get here: QuoteAndCommentTracker.java has turned them into spaces.
SPACE       : [ \t\r\n\f\u000B\u00A0\uFEFF]+ -> skip;
UNEXPECTED  : .;

fragment DIGITS : [0-9]+ ('_' [0-9]+)*;

/*
 * The part of ClickHouse's SQL that Shardgate implements. Every decision needs only a few tokens of lookahead, so that
 * parsing is linear in SLL mode. What is left out on purpose is named in UnsupportedSyntax.java.
 */
grammar ClickHouse;

options { caseInsensitive = true; }

// FailFastParser.java gives this type to the `.1` of `t.1`, which the lexer reads as a number.
// It also marks the IN of `a = b IN PARTITION (1, 2)`, which would be read as an operator before a call.
tokens { ELEMENT_NUMBER, IN_BEFORE_PARTITION }

wholeStatement  : statement settings? (FORMAT format=anyName settings?)? ';'* EOF;
wholeQuery      : query EOF;
wholeExpression : item EOF;
wholeType       : type EOF;
wholeMutation   : mutation EOF;

statement
    : query                                                                                     # queryStatement
    | INSERT INTO TABLE? table ('(' insertColumn (',' insertColumn)* ')')? settings?
      (VALUES | FORMAT name | query)                                                            # insert
    | SET assignments                                                                           # set
    | USE name                                                                                  # use
    | (DESCRIBE | DESC) TABLE? table                                                            # describe
    | EXISTS (TABLE | VIEW)? table                                                              # exists
    | SHOW CREATE (TABLE | VIEW)? table                                                         # showCreate
    | SHOW DATABASES (LIKE value)?                                                              # showDatabases
    | SHOW FULL? TABLES ((FROM | IN) name)? (LIKE value)?                                       # showTables
    | CREATE DATABASE ifNotExists? name cluster? (engineClause settings?)? comment?             # createDatabase
    | (CREATE orReplace? | REPLACE) TABLE ifNotExists? table cluster? elements?
      (AS like=table storage? | storage (AS like=table)?)? comment?
      (EMPTY? AS query comment?)?                                                               # createTable
    | CREATE orReplace? MATERIALIZED VIEW ifNotExists? table cluster? (TO target=table)?
      elements? storage? (POPULATE | EMPTY)? security comment? AS query comment?                # createView
    | CREATE orReplace? VIEW ifNotExists? table cluster? elements? security comment?
      AS query comment?                                                                         # createOrdinaryView
    | CREATE INDEX ifNotExists? name ON table cluster? indexBody                                # createIndex
    | DROP DATABASE ifExists? name cluster? sync?                                               # dropDatabase
    | DROP (TABLE | VIEW) ifExists? table (',' table)* cluster? sync?                           # dropTable
    | DROP INDEX ifExists? name ON table cluster?                                               # dropIndex
    | RENAME DATABASE ifExists? name TO name cluster?                                           # renameDatabase
    | RENAME TABLE? renaming (',' renaming)* cluster?                                           # renameTables
    | EXCHANGE TABLES table AND table (',' table AND table)* cluster?                           # exchangeTables
    | DETACH (TABLE | VIEW) ifExists? table cluster? PERMANENTLY? sync?                         # detachTable
    | ATTACH TABLE ifNotExists? table cluster?                                                  # attachTable
    | UNDROP TABLE table (WORD STRING)? cluster?                                                # undropTable
    | ALTER TABLE table cluster? alterItem (',' alterItem)*                                     # alter
    | ALTER TABLE table cluster? (MODIFY QUERY query | '(' MODIFY QUERY query ')')              # modifyQuery
    | DELETE FROM table cluster? inPartition? WHERE expression                                  # deleteFrom
    | UPDATE table cluster? SET updates                                                         # update
    | KILL (MUTATION | QUERY) cluster? WHERE expression (SYNC | WORD)?                          # kill
    | TRUNCATE TABLE? ifExists? table cluster? sync?                                            # truncate
    | OPTIMIZE TABLE table cluster? (PARTITION partition)? FINAL?                               # optimize
    | SYSTEM FLUSH DISTRIBUTED (cluster table | table cluster?)                                 # flush
    | SYSTEM FLUSH WORD (INSERT WORD)? (cluster tableList? | tableList cluster?)?               # flushBuffers
    | SYSTEM (STOP | START) TTL? MERGES (cluster table? | table cluster?)?                      # switchMerges
    | SYSTEM (STOP | START) DISTRIBUTED SENDS (cluster table? | table cluster?)?                # switchSends
    | SYSTEM (SYNC | RESTORE) REPLICA (cluster table | table cluster?)                          # repairReplica
    | SYSTEM DROP REPLICA value                                                                 # dropReplica
    ;

insertColumn : columnName | '*' (EXCEPT ('(' columnName (',' columnName)* ')' | columnName))?;

ifNotExists : IF NOT EXISTS;
ifExists    : IF EXISTS;
orReplace   : OR REPLACE;
comment     : COMMENT STRING;
security    : (DEFINER '='? (name | STRING))? (SQL SECURITY (DEFINER | WORD))?;
cluster     : ON CLUSTER (name | STRING);
tableList   : table (',' table)*;
sync        : SYNC | NO DELAY;
renaming    : ifExists? table TO table;
partition   : ALL | ID value | expression;
inPartition : IN_BEFORE_PARTITION PARTITION partition;
settings    : SETTINGS assignments;
assignments : assignment (',' assignment)*;
assignment  : name ('=' (value | word | TRUE | FALSE | stringMap))?;
stringMap   : '{' (STRING ':' STRING (',' STRING ':' STRING)*)? '}';
value       : STRING | number | parameter;
number      : ('-' | '+')? NUMBER;

// Tables

elements   : '(' element (',' element)* ','? ')';
element    : INDEX index | PROJECTION projection | CONSTRAINT constraint | PRIMARY KEY expression | column;
index      : name indexBody;
indexBody  : expression TYPE word ('(' (parameters+=expression (',' parameters+=expression)*)? ')')? (GRANULARITY NUMBER)?;
projection : name ('(' select ')' | INDEX expression TYPE word) (WITH SETTINGS '(' assignments ')')?;
constraint : name (CHECK | ASSUME) expression;

column : columnName columnBody;
columnBody
    : type? nullability?
      (kind=(DEFAULT | MATERIALIZED | ALIAS) expression nullability? | kind=EPHEMERAL expression?)?
      columnClause*
    ;
columnClause : comment | CODEC codecs | STATISTICS codecs | TTL expression | PRIMARY KEY | SETTINGS '(' assignments ')';
nullability  : NOT? NULL;
codecs       : '(' codec (',' codec)* ')';
codec        : (word | QUOTED_NAME) ('(' (codecOption (',' codecOption)*)? ')')?;
codecOption  : number | STRING | WORD;

type         : (WORD | ARRAY) ('(' (typeArgument (',' typeArgument)*)? ')')? TYPE_MODIFIER?;
typeArgument : columnName? type | number | STRING ('=' number)? | aggregate=UNIMPLEMENTED | jsonOption;
jsonOption   : WORD '=' number | SKIP_PATH (REGEXP STRING | columnName);

storage       : engineClause storageClause* | storageClause+;
engineClause  : ENGINE '='? (word | NULL) ('(' (expression (',' expression)*)? ')')?;
storageClause : (PARTITION BY | PRIMARY KEY | SAMPLE BY) expression | ORDER BY expression direction? | ttl | settings;
direction     : ASC | DESC;

ttl     : TTL ttlRule (',' ttlRule)*;
ttlRule
    : time=expression
      (DELETE? (WHERE where=expression)? | TO (DISK | VOLUME) ifExists? STRING | RECOMPRESS CODEC codecs | rollup)
    ;

// It is parsed only to be refused by name.
rollup : GROUP BY expression (',' expression)* (SET expression (',' expression)*)?;

alterItem : alteration | partitionCommand | '(' (alteration | partitionCommand) ')';
alteration
    : ADD COLUMN ifNotExists? column (FIRST | AFTER columnName)?                                # addColumn
    | DROP COLUMN ifExists? columnName                                                          # dropColumn
    | RENAME COLUMN ifExists? columnName TO columnName                                          # renameColumn
    | (MODIFY | ALTER) COLUMN ifExists? columnName
      REMOVE property=(DEFAULT | MATERIALIZED | ALIAS | COMMENT | CODEC | TTL | SETTINGS)       # removeColumnProperty
    | (MODIFY | ALTER) COLUMN ifExists? columnName
      (MODIFY SETTING assignments | RESET SETTING name (',' name)*)                             # modifyColumnSettings
    | (MODIFY | ALTER) COLUMN ifExists? columnName TYPE? columnBody (FIRST | AFTER columnName)? # modifyColumn
    | COMMENT COLUMN ifExists? columnName STRING                                                # commentColumn
    | ADD (INDEX ifNotExists? index | PROJECTION ifNotExists? projection
      | CONSTRAINT ifNotExists? constraint) (FIRST | AFTER name)?                               # addElement
    | DROP kind=(INDEX | PROJECTION | CONSTRAINT) ifExists? name                                # dropElement
    | (MATERIALIZE | CLEAR) kind=(INDEX | PROJECTION) ifExists? name inPartition?               # rebuildElement
    | MODIFY ORDER BY expression direction?                                                     # modifyOrderBy
    | (MODIFY SAMPLE BY expression | REMOVE SAMPLE BY)                                          # modifySampleBy
    | (MODIFY ttl | REMOVE TTL)                                                                 # modifyTtl
    | MODIFY SETTING assignments                                                                # modifySettings
    | RESET SETTING name (',' name)*                                                            # resetSettings
    | MODIFY comment                                                                            # modifyComment
    | mutation                                                                                  # mutate
    ;

mutation
    : DELETE inPartition? WHERE expression
    | UPDATE updates
    | (CLEAR COLUMN ifExists? | MATERIALIZE COLUMN) columnName inPartition?
    | MATERIALIZE TTL inPartition?
    ;
updates : columnName '=' values+=expression (',' columnName '=' values+=expression)* inPartition? WHERE where=expression;

partitionCommand
    : (DROP DETACHED? | DETACH) PARTITION partition
    | ATTACH PARTITION partition (FROM table)?
    | REPLACE PARTITION partition FROM table
    | MOVE PARTITION partition TO TABLE table
    ;

// Queries

query     : queryTerm union*;
union     : UNION (ALL | DISTINCT) queryTerm;
queryTerm : select | '(' query settings? ')';
subquery  : '(' select union* settings? ')';

select
    : (WITH withItem (',' withItem)*)?
      SELECT (DISTINCT (ON '(' limitKeys+=item (',' limitKeys+=item)* ')')? | ALL)? selectItem (',' selectItem)*
      (','? FROM source join*)?
      (PREWHERE filters+=item)?
      (WHERE filters+=item)?
      (GROUP BY groups+=item (',' groups+=item)*)?
      (HAVING having=item)?
      (ORDER BY order (',' order)*)?
      (LIMIT perKey=rowCount BY limitKeys+=item (',' limitKeys+=item)*)?
      (LIMIT (offset=rowCount ',')? limit=rowCount)?
      (OFFSET laterOffset=rowCount)?
    ;
// A ClickHouse server writes _CAST around the constants of a query that it sends to a shard.
rowCount   : value | INTERNAL_CAST '(' value ',' STRING ')';
withItem   : name AS '(' query settings? ')' | expression AS anyName;
selectItem
    : (name '.')* '*' leftOut? (REPLACE (replacement | '(' replacement (',' replacement)* ')'))?
    | expression alias?
    ;
replacement : expression AS columnName;
leftOut    : EXCEPT (columnName | '(' columnName (',' columnName)* ')');
order      : item (ASC | DESC)? (NULLS (FIRST | LAST))?;
alias      : AS anyName | freeWord | QUOTED_NAME;
source     : (table | call | guardedView | '(' query settings? ')') alias? FINAL?;
guardedView : WORD '(' select union* ELSE NULL '(' STRING ')' ')';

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
    | WORD '(' ')' OVER '(' (PARTITION BY item (',' item)*)? (ORDER BY order (',' order)*)? ')' # window
    | call                                                                                      # invocation
    | name                                                                                      # reference
    | subquery                                                                                  # nestedQuery
    | '(' (item direction? (',' item direction?)* trailing=','?)? ')'                           # parenthesized
    | '[' (item (',' item)*)? ']'                                                               # array
    | '{' (value ':' expression (',' value ':' expression)*)? '}'                               # map
    | operand '[' expression ']'                                                                # subscript
    | operand '.' prefix=(':' | '^')? anyName                                                   # member
    | operand ELEMENT_NUMBER                                                                    # numberedMember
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
arguments
    : '(' lambda (',' item)* ')'
    | '(' TRIM_SIDE value? FROM item ')'
    | '(' (DISTINCT? (asterisk='*' | item ((',' item)* | FROM item (FOR item)?)))? ')'
    ;
lambda    : (name (',' name)* | '(' name (',' name)* ')') ARROW expression;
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
    : WORD | INTERNAL_CAST | TYPE_MODIFIER | TRIM_SIDE | ADD | AFTER | ALTER | ASSUME | ATTACH | CHECK | CLEAR | CLUSTER | CODEC
    | COLUMN | COMMENT | CONSTRAINT | CREATE | DATABASE | DATABASES | DEFINER | DELAY | DELETE | DESCRIBE | DETACH
    | DETACHED | DISK | DISTRIBUTED | DROP | EMPTY | ENGINE | EXCHANGE | EXISTS | EXTRACT | FIRST | FLUSH | GRANULARITY
    | ID | IDENTIFIER | IF | INDEX | INSERT | KEY | KILL | LAST | MATERIALIZE | MERGES | MODIFY | MOVE | MUTATION | NO
    | NULLS | OPTIMIZE | PARTITION | PERMANENTLY | POPULATE | PRIMARY | PROJECTION | QUERY | RECOMPRESS | REMOVE
    | RENAME | REPLICA | RESET | RESTORE | SECURITY | SENDS | SET | SETTING | SHOW | SKIP_PATH | SQL | START
    | STATISTICS | STOP | SYNC | SYSTEM | TABLE | TABLES | TO | TRUNCATE | TYPE | UNDROP | UPDATE | USE | VALUES | VIEW
    | VOLUME
    ;

// May follow an expression or a table, so it is an alias only after AS.
clauseWord
    : UNIMPLEMENTED | ALIAS | ALL | AND | ARRAY | AS | ASC | BETWEEN | BY | CROSS | DEFAULT | DESC | DIV | ELSE | END
    | EPHEMERAL | EXCEPT | FINAL | FOR | FORMAT | FULL | GLOBAL | GROUP | HAVING | ILIKE | IN | INNER | INTO | IS
    | JOIN | LEFT | LIKE | LIMIT | MATERIALIZED | MOD | OFFSET | ON | OR | ORDER | OUTER | OVER | PREWHERE | REGEXP
    | REPLACE | RIGHT | SAMPLE | SETTINGS | THEN | TTL | UNION | USING | WHERE
    ;

reservedWord
    : CASE | DISTINCT | FALSE | FROM | NOT | NULL | SELECT | TRUE | WHEN | WITH
    ;

ADD: 'add'; AFTER: 'after'; ALIAS: 'alias'; ALL: 'all'; ALTER: 'alter'; AND: 'and'; ARRAY: 'array'; AS: 'as';
ASC: 'asc' 'ending'?; ASSUME: 'assume'; ATTACH: 'attach'; BETWEEN: 'between'; BY: 'by'; CASE: 'case'; CAST: 'cast';
CHECK: 'check'; CLEAR: 'clear'; CLUSTER: 'cluster'; CODEC: 'codec'; COLUMN: 'column'; COMMENT: 'comment';
CONSTRAINT: 'constraint'; CREATE: 'create'; CROSS: 'cross'; DATABASE: 'database'; DATABASES: 'databases';
DEFAULT: 'default'; DEFINER: 'definer'; DELAY: 'delay'; DELETE: 'delete'; DESC: 'desc' 'ending'?; DESCRIBE: 'describe';
DETACH: 'detach'; DETACHED: 'detached'; DISK: 'disk'; DISTINCT: 'distinct'; DISTRIBUTED: 'distributed'; DIV: 'div';
DROP: 'drop'; ELSE: 'else'; EMPTY: 'empty'; END: 'end'; ENGINE: 'engine'; EPHEMERAL: 'ephemeral'; EXCEPT: 'except';
EXCHANGE: 'exchange'; EXISTS: 'exists'; EXTRACT: 'extract'; FALSE: 'false'; FINAL: 'final'; FIRST: 'first';
FLUSH: 'flush'; FOR: 'for'; FORMAT: 'format'; FROM: 'from'; FULL: 'full'; GLOBAL: 'global'; GRANULARITY: 'granularity';
GROUP: 'group'; HAVING: 'having'; ID: 'id'; IDENTIFIER: 'identifier'; IF: 'if'; ILIKE: 'ilike'; IN: 'in';
INDEX: 'index'; INNER: 'inner'; INSERT: 'insert'; INTERVAL: 'interval'; INTO: 'into'; IS: 'is'; JOIN: 'join';
INTERNAL_CAST: '_cast';
KEY: 'key'; KILL: 'kill'; LAST: 'last'; LEFT: 'left'; LIKE: 'like'; LIMIT: 'limit'; MATERIALIZE: 'materialize';
MATERIALIZED: 'materialized'; MERGES: 'merges'; MOD: 'mod'; MODIFY: 'modify'; MOVE: 'move'; MUTATION: 'mutation';
NO: 'no'; NOT: 'not'; NULL: 'null'; NULLS: 'nulls'; OFFSET: 'offset'; ON: 'on'; OPTIMIZE: 'optimize'; OR: 'or';
ORDER: 'order'; OUTER: 'outer'; OVER: 'over';
PARTITION: 'partition'; PERMANENTLY: 'permanently'; POPULATE: 'populate';
PREWHERE: 'prewhere'; PRIMARY: 'primary'; PROJECTION: 'projection'; QUERY: 'query'; RECOMPRESS: 'recompress';
REGEXP: 'regexp'; REMOVE: 'remove'; RENAME: 'rename'; REPLACE: 'replace'; REPLICA: 'replica'; RESET: 'reset';
RESTORE: 'restore'; RIGHT: 'right'; SAMPLE: 'sample'; SECURITY: 'security'; SELECT: 'select'; SENDS: 'sends';
SET: 'set'; SETTING: 'setting'; SETTINGS: 'settings'; SHOW: 'show'; SKIP_PATH: 'skip'; SQL: 'sql'; START: 'start';
STATISTICS: 'statistics'; STOP: 'stop'; SYNC: 'sync'; SYSTEM: 'system'; TABLE: 'table'; TABLES: 'tables'; THEN: 'then';
TO: 'to'; TRUE: 'true'; TRUNCATE: 'truncate'; TTL: 'ttl'; TYPE: 'type'; UNDROP: 'undrop'; UNION: 'union';
UPDATE: 'update'; USE: 'use'; USING: 'using'; VALUES: 'values'; VIEW: 'view'; VOLUME: 'volume'; WHEN: 'when';
WHERE: 'where'; WITH: 'with';

TYPE_MODIFIER : 'precision' | 'signed' | 'unsigned' | 'varying';
TRIM_SIDE     : 'both' | 'leading' | 'trailing';

// Were these plain words, `a ANY JOIN b` would be read as an ordinary join of a table with an alias.
UNIMPLEMENTED
    : 'anti' | 'any' | 'apply' | 'asof' | 'collate' | 'fetch' | 'filter' | 'ignore' | 'intersect' | 'local'
    | 'natural' | 'paste' | 'qualify' | 'respect' | 'semi' | 'window'
    ;

NUMBER      : '0x' [0-9a-f]+ | '0b' [01]+ | (DIGITS ('.' DIGITS?)? | '.' DIGITS) ('e' [+-]? DIGITS)?;
WORD        : [a-z0-9_$]+;
STRING      : '\'' (~['\\] | '\\' . | '\'\'')* '\'';
QUOTED_NAME : '`' (~[`\\] | '\\' . | '``')+ '`' | '"' (~["\\] | '\\' . | '""')+ '"';
ARROW       : '->';

// Comments never get here: QuoteAndCommentTracker.java has turned them into spaces.
SPACE       : [ \t\r\n\f\u000B\u00A0\uFEFF]+ -> skip;
UNEXPECTED  : .;

fragment DIGITS : [0-9]+ ('_' [0-9]+)*;

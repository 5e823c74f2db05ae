package io.shardgate.node.read;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.node.part.PartFolder;
import io.shardgate.node.part.PartRowReader;
import io.shardgate.node.part.PartStorage;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartAttributes;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.PartOrigin;
import io.shardgate.query.SchemaQueryDescriber;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.schema.engine.PartitionKey;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A table with real parts on a disk, and no log. */
final class StoredTable {
    final PartStorage files;
    final List<Part> parts = new ArrayList<>();
    private Schema schema = Schema.INITIAL.upgraded();

    StoredTable(Path folder, String create) throws IOException {
        files = new PartStorage(new PartFolder(folder.resolve("parts"), folder.resolve("damaged")), Clock.systemUTC());
        run(create);
    }

    void run(String ddl) {
        schema = SchemaChange.apply(
                schema,
                (Statement.Ddl) SqlParser.statement(ddl),
                "default",
                SchemaQueryDescriber.WITHOUT_SYSTEM_TABLES);
    }

    LocalTable table() {
        return schema.storageOf(new TableName("default", "t"));
    }

    /** Returns rows of the table, given each value as SQL. */
    Block rows(int count, Function<Field, String> values) {
        List<Field> fields = table().columns().fields();
        List<Column> columns = Block.newColumns(fields);
        for (int row = 0; row < count; row++) {
            for (int i = 0; i < fields.size(); i++) {
                CompiledExpression value = CompiledExpression.compile(
                                SqlParser.expression(values.apply(fields.get(i))), List.of())
                        .castForInsert(fields.get(i).type());
                columns.get(i).appendRange(ExpressionTrees.value(value, Instant.EPOCH), 0, 1);
            }
        }
        return new Block(fields, columns, count);
    }

    void insert(Block rows) {
        insert(rows, UnaryOperator.identity(), PartAttributes.NONE);
    }

    /** Stores the rows as release 0.1.0 did, without column IDs. */
    void insertWithoutIds(Block rows) {
        insert(rows, field -> new Field(field.name(), field.type()), PartAttributes.NONE);
    }

    /** Stores the rows as if they had been written for a table with other names and IDs. */
    void adopt(Block rows) {
        insert(
                rows,
                field -> new Field("other_" + field.name(), field.type(), 100 - field.id()),
                PartAttributes.NONE.withOrigin(
                        new PartOrigin(1, rows.fields().stream().map(Field::id).toList(), null)));
    }

    Block read(Part part) {
        try (PartRowReader rows = PartRowReader.open(table(), part, files.folder())) {
            return rows.readAll();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private void insert(Block rows, UnaryOperator<Field> asStored, PartAttributes attributes) {
        List<Field> fields = rows.fields().stream().map(asStored).toList();
        PartitionKey.Partitions partitions = table().partitionKey().split(rows, Integer.MAX_VALUE);
        partitions.groups().split(rows, rows::gather, (own, group) -> {
            PartName name = new PartName(table().id(), partitions.ids().get(group), 0, 1, 1, parts.size());
            try {
                parts.add(files.write(name, fields, writer -> writer.append(own), schema.version())
                        .withAttributes(attributes));
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        });
    }
}

package io.shardgate.gateway.peers;

import io.shardgate.auth.User;
import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.interpreter.SystemTable;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.core.type.TypeReference;

/** A system table with the rows of every gateway. The reader travels with the call, so each gateway applies its grants. */
final class TableOfAllGateways {
    private final SystemTable own;
    private final List<Field> fields;
    private final GatewayCall<User, byte[]> read;

    TableOfAllGateways(Gateways gateways, SystemTable own) {
        this.own = own;
        fields = Stream.concat(own.fields().stream(), Stream.of(new Field("gateway", SimpleType.STRING)))
                .toList();
        read = gateways.register(
                "system." + own.name(),
                User.class,
                new TypeReference<>() {},
                user -> BlockBytes.encode(own.rows().apply(user)));
    }

    SystemTable table() {
        return new SystemTable(own.name(), fields, user -> rows(user, false), user -> rows(user, true));
    }

    private Block rows(User user, boolean skipsUnavailable) {
        List<Block> blocks = new ArrayList<>(List.of(Block.empty(fields)));
        for (Answer<byte[]> answer : read.onAll(user).orThrow(IfUnavailable.bySetting(skipsUnavailable))) {
            Block rows = BlockBytes.decode(answer.value());
            BytesColumn names = (BytesColumn) SimpleType.STRING.newColumn();
            for (int row = 0; row < rows.rows(); row++) {
                names.append(answer.gateway().name());
            }
            List<Column> columns = new ArrayList<>();
            own.fields().forEach(field -> columns.add(rows.column(field.name())));
            columns.add(names);
            blocks.add(new Block(fields, columns, rows.rows()));
        }
        return Block.concat(blocks);
    }
}

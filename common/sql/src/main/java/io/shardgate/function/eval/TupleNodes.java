package io.shardgate.function.eval;

import io.shardgate.column.TupleColumn;
import io.shardgate.function.cast.CastMode;
import io.shardgate.type.DataType;
import io.shardgate.type.TupleType;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Makes the node of a tuple from the nodes of its elements, and takes it apart again. */
public final class TupleNodes {
    private record Elements(List<ExpressionNode> nodes) implements ExpressionNode.Origin {
        /** Each element is converted by itself, since it may have an origin too. */
        @Override
        public Optional<ExpressionNode> convert(CastMode mode, DataType to) {
            if (!(to instanceof TupleType tuple && tuple.elements().size() == nodes.size())) {
                return Optional.empty();
            }
            return Optional.of(of(IntStream.range(0, nodes.size())
                            .mapToObj(i ->
                                    nodes.get(i).convert(mode, tuple.elements().get(i)))
                            .toList())
                    .reinterpretAs(to));
        }
    }

    private TupleNodes() {}

    public static ExpressionNode of(List<ExpressionNode> elements) {
        TupleType type =
                new TupleType(elements.stream().map(ExpressionNode::type).toList());
        return ExpressionNode.of(type, elements, (columns, rows) -> new TupleColumn(columns))
                .withOrigin(new Elements(elements));
    }

    /** If the tuple is written out, the other elements are not computed, and a constant element stays a constant. */
    public static ExpressionNode element(ExpressionNode tuple, int index) {
        if (tuple.origin().orElse(null) instanceof Elements elements) {
            return elements.nodes().get(index);
        }
        return tuple.transform(
                ((TupleType) tuple.type()).elements().get(index), column -> ((TupleColumn) column).child(index));
    }
}

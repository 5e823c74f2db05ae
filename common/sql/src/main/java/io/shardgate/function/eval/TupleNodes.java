package io.shardgate.function.eval;

import io.shardgate.column.TupleColumn;
import io.shardgate.type.TupleType;
import java.util.List;

/** Makes the node of a tuple from the nodes of its elements, and takes it apart again. */
public final class TupleNodes {
    private record Elements(List<ExpressionNode> nodes) implements ExpressionNode.Origin {}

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

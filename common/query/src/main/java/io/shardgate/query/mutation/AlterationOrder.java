package io.shardgate.query.mutation;

import io.shardgate.sql.ast.Alteration;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.MutationCommand;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Puts a statement's changes of the definition ahead of its {@code CLEAR COLUMN}s. A change of type may be refused for a
 * stored value, and by then nothing must have been cleared. ClickHouse, too, changes the definition first.
 */
final class AlterationOrder {
    private AlterationOrder() {}

    static List<Alteration> of(List<Alteration> written) {
        if (written.stream().noneMatch(AlterationOrder::givesType)) {
            return written;
        }
        List<Alteration> first = new ArrayList<>();
        List<Alteration> later = new ArrayList<>();
        for (Alteration alteration : written) {
            boolean goesFirst = !(alteration instanceof Alteration.Mutate)
                    && later.stream().allMatch(earlier -> mayOvertake(alteration, earlier));
            (goesFirst ? first : later).add(alteration);
        }
        first.addAll(later);
        return first;
    }

    private static boolean givesType(Alteration alteration) {
        return alteration instanceof Alteration.ModifyColumn modify
                && !modify.column().type().equals(ColumnDefinition.UNTYPED);
    }

    /** Nothing overtakes a DELETE or an UPDATE, which may be what makes the values fit. */
    private static boolean mayOvertake(Alteration alteration, Alteration earlier) {
        if (earlier instanceof Alteration.Mutate mutate
                && mutate.command() instanceof MutationCommand.ClearColumn clear) {
            return !redefines(alteration, clear.column());
        }
        // A drop is among the later ones if it has to wait for the CLEAR of its column.
        return earlier instanceof Alteration.DropColumn drop
                && alteration instanceof Alteration.ModifyColumn
                && !redefines(alteration, drop.column());
    }

    /** The name of a Nested column stands for its arrays. */
    private static boolean redefines(Alteration alteration, String column) {
        return columnsOf(alteration)
                .anyMatch(
                        name -> name.equals(column) || name.startsWith(column + ".") || column.startsWith(name + "."));
    }

    private static Stream<String> columnsOf(Alteration alteration) {
        if (alteration instanceof Alteration.AddColumn add) {
            return Stream.of(add.column().name());
        } else if (alteration instanceof Alteration.DropColumn drop) {
            return Stream.of(drop.column());
        } else if (alteration instanceof Alteration.RenameColumn rename) {
            return Stream.of(rename.column(), rename.newName());
        } else if (alteration instanceof Alteration.ModifyColumn modify) {
            return Stream.of(modify.column().name());
        }
        return alteration instanceof Alteration.RemoveColumnProperty remove
                ? Stream.of(remove.column())
                : Stream.empty();
    }
}

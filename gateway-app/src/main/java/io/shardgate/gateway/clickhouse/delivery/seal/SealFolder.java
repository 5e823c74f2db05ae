package io.shardgate.gateway.clickhouse.delivery.seal;

import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.io.DurableFiles;
import io.shardgate.io.FileNameEscaper;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The folder of one table at one destination. Its path says whose it is, even if all its files are damaged. */
public record SealFolder(Path root, Destination destination, TableName table) {
    private static final Pattern DESTINATION = Pattern.compile("shard(\\d{1,9})(?:-(.+))?");

    /** Lists the folders below the root. */
    public static List<SealFolder> in(Path root) throws IOException {
        List<SealFolder> folders = new ArrayList<>();
        for (Path database : foldersIn(root)) {
            for (Path table : foldersIn(database)) {
                for (Path folder : foldersIn(table)) {
                    Matcher name = DESTINATION.matcher(DurableFiles.nameOf(folder));
                    if (name.matches()) {
                        String replica = name.group(2) == null ? "" : FileNameEscaper.unescape(name.group(2));
                        folders.add(new SealFolder(
                                root,
                                new Destination(Integer.parseInt(name.group(1)), replica),
                                new TableName(unescapedName(database), unescapedName(table))));
                    }
                }
            }
        }
        return folders;
    }

    public Path path() {
        String replica = destination.replica().isEmpty() ? "" : "-" + FileNameEscaper.escape(destination.replica());
        return root.resolve(FileNameEscaper.escape(table.database()))
                .resolve(FileNameEscaper.escape(table.table()))
                .resolve("shard" + destination.shard() + replica);
    }

    public Path journal() {
        return path().resolve("journal");
    }

    private static List<Path> foldersIn(Path parent) throws IOException {
        return DurableFiles.list(parent).stream().filter(Files::isDirectory).toList();
    }

    private static String unescapedName(Path folder) {
        return FileNameEscaper.unescape(DurableFiles.nameOf(folder));
    }
}

package io.shardgate.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.error.ErrorCode;
import io.shardgate.schema.SchemaCodec.StoredSchema;
import io.shardgate.schema.SchemaCodec.StoredTable;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A schema with the bytes that store it, from which the next version is encoded or decoded at little cost however many
 * tables there are.
 *
 * <p>The bytes are always the gzipped JSON of {@link SchemaCodec}. This class cuts the list of tables into pages, and
 * compresses each as a {@link GzipMember} of its own: the head of the document, the pages with commas between them, and
 * the closing brackets. A page whose tables are unchanged keeps its bytes, so a writer copies it and a reader skips it.
 */
public final class EncodedSchema {
    /** Smaller pages are cheaper to change, and compress worse. */
    private static final int PAGE_TABLES = 64;

    /** The end of the document, from the end of the list of tables. */
    private static final String ENDING = "]}}";

    private static final GzipMember END = GzipMember.of(ENDING.getBytes(UTF_8));
    private static final GzipMember COMMA = GzipMember.of(",".getBytes(UTF_8));

    private final Schema schema;
    private final byte[] bytes;

    /** Empty if the bytes have no pages. */
    private final List<Page> pages;

    private record Page(GzipMember member, List<StoredTable> stored, List<Table> tables) {}

    private EncodedSchema(Schema schema, byte[] bytes, List<Page> pages) {
        this.schema = schema;
        this.bytes = bytes;
        this.pages = pages;
    }

    /** A starting point, for a schema whose bytes are not at hand. */
    public static EncodedSchema of(Schema schema) {
        return new EncodedSchema(schema, new byte[0], List.of());
    }

    public Schema schema() {
        return schema;
    }

    /**
     * Encodes a later schema. It gets no pages in format 1, or if they would take more than {@code maxBytes}, since the
     * document is smaller without them.
     */
    public byte[] encode(Schema next, int maxBytes) {
        if (!next.isFormat2()) {
            return SchemaCodec.encode(next);
        }
        byte[] head = SchemaCodec.write(next, List.of());
        List<GzipMember> members = new ArrayList<>();
        members.add(GzipMember.of(Arrays.copyOf(head, head.length - ENDING.length())));
        for (GzipMember page : pagesOf(next)) {
            if (members.size() > 1) {
                members.add(COMMA);
            }
            members.add(page);
        }
        members.add(END);
        byte[] paged = GzipMember.join(members);
        return paged.length <= maxBytes ? paged : SchemaCodec.encode(next);
    }

    /** Decodes another version. A table that is the same as in this one stays the same object. */
    public EncodedSchema decode(byte[] encoded) {
        if (bytes.length > 0 && Arrays.equals(encoded, bytes)) {
            return this;
        }
        try {
            List<GzipMember> members = GzipMember.split(encoded);
            if (members.size() > 1 && members.get(members.size() - 1).equals(END)) {
                return decodePages(encoded, members);
            }
            StoredSchema whole = SchemaCodec.read(GzipMember.inflate(encoded));
            Map<TableName, Table> tables = new HashMap<>();
            compile(whole.tables(), compiledOutside(Set.of())).forEach(table -> tables.put(table.name(), table));
            return new EncodedSchema(whole.restore(tables), encoded, List.of());
        } catch (IOException damaged) {
            throw ErrorCode.CORRUPTED_DATA.exception("The schema is damaged: " + damaged.getMessage(), damaged);
        }
    }

    /** Keeps the pages that are full and unchanged, and cuts all other tables into new ones. So only the last has room. */
    private List<GzipMember> pagesOf(Schema next) {
        List<GzipMember> members = new ArrayList<>();
        Map<TableName, Table> rest = new HashMap<>(next.tables());
        for (Page page : pages) {
            if (page.tables().size() == PAGE_TABLES && page.tables().stream().allMatch(next::has)) {
                members.add(page.member());
                page.tables().forEach(table -> rest.remove(table.name()));
            }
        }
        List<StoredTable> loose = next.withTables(rest).all(Table.class).stream()
                .map(SchemaCodec::store)
                .toList();
        for (int from = 0; from < loose.size(); from += PAGE_TABLES) {
            List<StoredTable> page = loose.subList(from, Math.min(loose.size(), from + PAGE_TABLES));
            members.add(GzipMember.of(SchemaCodec.writeElements(page)));
        }
        return members;
    }

    private EncodedSchema decodePages(byte[] encoded, List<GzipMember> members) throws IOException {
        StoredSchema head = SchemaCodec.read((new String(members.get(0).content(), UTF_8) + ENDING).getBytes(UTF_8));
        Map<GzipMember, Page> known = pages.stream().collect(Collectors.toMap(Page::member, page -> page));
        Map<StoredTable, Table> compiled = compiledOutside(Set.copyOf(members));
        List<Page> decoded = new ArrayList<>();
        Map<TableName, Table> tables = new HashMap<>(members.size() * PAGE_TABLES);
        for (GzipMember member : members.subList(1, members.size() - 1)) {
            if (!member.equals(COMMA)) {
                Page same = known.get(member);
                List<StoredTable> stored = same == null ? SchemaCodec.readElements(member.content()) : same.stored();
                // Even a known page takes the new member, because its old one keeps all the old bytes in memory.
                Page page = new Page(member, stored, same == null ? compile(stored, compiled) : same.tables());
                page.tables().forEach(table -> tables.put(table.name(), table));
                decoded.add(page);
            }
        }
        return new EncodedSchema(head.restore(tables), encoded, decoded);
    }

    /** This version's tables by their stored form, except those on the given pages. */
    private Map<StoredTable, Table> compiledOutside(Set<GzipMember> kept) {
        Map<StoredTable, Table> compiled = new HashMap<>();
        if (pages.isEmpty()) {
            schema.tables().values().forEach(table -> compiled.put(SchemaCodec.store(table), table));
        }
        for (Page page : pages) {
            if (!kept.contains(page.member())) {
                for (int i = 0; i < page.tables().size(); i++) {
                    compiled.put(page.stored().get(i), page.tables().get(i));
                }
            }
        }
        return compiled;
    }

    private static List<Table> compile(List<StoredTable> stored, Map<StoredTable, Table> compiled) {
        return stored.stream()
                .map(table -> compiled.computeIfAbsent(table, SchemaCodec::restore))
                .toList();
    }
}

#include "symbols/stabs.h"

#include "symbols/range_map.h"
#include "symbols/source_path.h"

enum {
    RECORD_BYTES = 12,
    LINE_WRAP = 1 << 16,
    LONGEST_PATH_BYTES = 4096
};

enum record_type {
    N_UNDF = 0x00,  // A header: the strings of the records up to the next one, by their size.
    N_FUN = 0x24,   // "name:F...", at an address. With no name, the size of the function before.
    N_SLINE = 0x44, // A line, at an offset into the function.
    N_SO = 0x64,    // The unit's folder, or its source file. With no name, the unit's end.
    N_SOL = 0x84,   // The file that the following lines are in.
};

struct record {
    const char *text;
    uint8_t type;
    uint16_t description;
    uint32_t value;
};

struct row {
    uint32_t offset;
    uint32_t line;
    const char *file;
};

struct function {
    const char *symbol;
    uint32_t start;
    uint32_t size_bytes; // At most; 0 if unknown.
    uint32_t first_row;
    uint32_t row_count;
    struct row definition;
};

struct ct_stabs {
    GStringChunk *strings;
    GArray *functions;
    GArray *rows; // Function by function, each one's by offset.
    struct ct_range_map ranges;
    bool are_damaged;
};

/** What the records so far have set up. */
struct parser {
    struct ct_stabs *stabs;
    const char *folder;
    const char *file;
    uint32_t unit_start;
    unsigned unit_first_function;
    bool folder_is_fresh;
    bool in_function;
    struct function function;
    GHashTable *last_lines; // For each file of the unit, its latest line.
};

static struct row *row_at(const struct ct_stabs *stabs, uint32_t index)
{
    return &g_array_index(stabs->rows, struct row, index);
}

static int by_offset(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct row *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void close_function(struct parser *parser)
{
    if (!parser->in_function)
        return;
    parser->in_function = false;
    struct ct_stabs *stabs = parser->stabs;
    struct function *function = &parser->function;
    function->row_count = stabs->rows->len - function->first_row;
    if (function->row_count > 0) {
        struct row *rows = row_at(stabs, function->first_row);
        if (!function->definition.line)
            function->definition = rows[0];
        g_qsort_with_data(rows, (int)function->row_count, sizeof *rows, by_offset, NULL);
    }
    ct_range_map_add(&stabs->ranges, function->start, UINT64_MAX, stabs->functions->len);
    g_array_append_val(stabs->functions, *function);
}

/**
 * A record keeps only a line's low 16 bits. Compilers go through a file roughly in order, so a
 * step from the top of that span to its bottom means the next span, and the reverse the one before.
 */
static uint32_t widen_line(struct parser *parser, uint16_t low_bits)
{
    enum {
        NEAR = LINE_WRAP / 16
    };
    uint32_t last = GPOINTER_TO_UINT(g_hash_table_lookup(parser->last_lines, parser->file));
    uint32_t line = last - last % LINE_WRAP + low_bits;
    if (last > line && last - line > LINE_WRAP - NEAR)
        line += LINE_WRAP;
    else if (line >= LINE_WRAP && line > last && line - last > LINE_WRAP - NEAR)
        line -= LINE_WRAP;
    g_hash_table_insert(parser->last_lines, (void *)parser->file, GUINT_TO_POINTER(line));
    return line;
}

static void read_function(struct parser *parser, const struct record *record)
{
    if (!*record->text) {
        parser->function.size_bytes = record->value;
        close_function(parser);
        return;
    }
    // Some compilers file constant data under N_FUN too.
    const char *colon = strchr(record->text, ':');
    if (colon && colon[1] != 'F' && colon[1] != 'f')
        return;
    close_function(parser);
    parser->in_function = true;
    parser->function = (struct function){
        .symbol = g_string_chunk_insert_len(parser->stabs->strings, record->text,
                                            colon ? colon - record->text : -1),
        .start = record->value,
        .first_row = parser->stabs->rows->len,
        .definition.file = parser->file,
        .definition.line = record->description ? widen_line(parser, record->description) : 0,
    };
}

static void read_line(struct parser *parser, const struct record *record)
{
    if (!parser->in_function)
        return;
    struct row row = { record->value, widen_line(parser, record->description), parser->file };
    g_array_append_val(parser->stabs->rows, row);
}

static void switch_file(struct parser *parser, const char *name)
{
    g_autofree char *path = ct_source_path_join(parser->folder, name);
    parser->file = *name ? g_string_chunk_insert_const(parser->stabs->strings, path) : NULL;
}

/** A unit's two addresses span its plain .text, and so bound the functions that start there. */
static void close_unit(struct parser *parser, uint32_t end)
{
    GArray *functions = parser->stabs->functions;
    for (unsigned i = parser->unit_first_function; i < functions->len; i++) {
        struct function *function = &g_array_index(functions, struct function, i);
        if (!function->size_bytes && function->start >= parser->unit_start && function->start < end)
            function->size_bytes = end - function->start;
    }
}

static void read_source(struct parser *parser, const struct record *record)
{
    close_function(parser);
    if (!*record->text)
        close_unit(parser, record->value);
    parser->unit_start = record->value;
    parser->unit_first_function = parser->stabs->functions->len;
    g_hash_table_remove_all(parser->last_lines);
    bool is_folder = g_str_has_suffix(record->text, "/") || g_str_has_suffix(record->text, ":");
    if (is_folder || !parser->folder_is_fresh)
        parser->folder = is_folder ? record->text : NULL;
    parser->folder_is_fresh = is_folder;
    switch_file(parser, is_folder ? "" : record->text);
}

static void read_record(struct parser *parser, const struct record *record)
{
    if (record->type == N_SLINE) {
        read_line(parser, record);
    } else if (record->type != N_FUN && record->type != N_SO && record->type != N_SOL) {
        return;
    } else if (!record->text || (record->type != N_FUN &&
                                 strnlen(record->text, LONGEST_PATH_BYTES) == LONGEST_PATH_BYTES)) {
        // The lines that follow must not go to the function or file before.
        parser->stabs->are_damaged = true;
        close_function(parser);
        parser->file = NULL;
    } else if (record->type == N_FUN) {
        read_function(parser, record);
    } else if (record->type == N_SO) {
        read_source(parser, record);
    } else {
        switch_file(parser, record->text);
    }
}

struct ct_stabs *ct_stabs_create(struct ct_bytes records, struct ct_bytes strings)
{
    struct ct_stabs *stabs = g_new0(struct ct_stabs, 1);
    stabs->strings = g_string_chunk_new(4096);
    stabs->functions = g_array_new(FALSE, FALSE, sizeof(struct function));
    stabs->rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    stabs->are_damaged = records.size % RECORD_BYTES != 0;

    g_autoptr(GHashTable) last_lines = g_hash_table_new(NULL, NULL);
    struct parser parser = { .stabs = stabs, .last_lines = last_lines };
    uint64_t string_base = 0, next_string_base = 0;
    // A header also counts its records, but in 16 bits, which large files overflow.
    for (size_t at = 0; records.size - at >= RECORD_BYTES; at += RECORD_BYTES) {
        uint64_t text_offset = ct_bytes_number(records, at, 4);
        struct record record = {
            .text = text_offset ? ct_bytes_string(strings, string_base + text_offset) : "",
            .type = records.data[at + 4],
            .description = (uint16_t)ct_bytes_number(records, at + 6, 2),
            .value = (uint32_t)ct_bytes_number(records, at + 8, 4),
        };
        if (record.type == N_UNDF) {
            string_base = next_string_base;
            next_string_base += record.value;
        }
        read_record(&parser, &record);
    }
    close_function(&parser);
    return stabs;
}

void ct_stabs_destroy(struct ct_stabs *stabs)
{
    if (!stabs)
        return;
    g_string_chunk_free(stabs->strings);
    g_array_unref(stabs->functions);
    g_array_unref(stabs->rows);
    ct_range_map_deinit(&stabs->ranges);
    g_free(stabs);
}

bool ct_stabs_are_damaged(const struct ct_stabs *stabs)
{
    return stabs->are_damaged;
}

/** The last row that starts by `offset`. Code before the first is the prologue. */
static const struct row *row_around(const struct ct_stabs *stabs, const struct function *function,
                                    uint64_t offset)
{
    uint32_t low = function->first_row, high = low + function->row_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (row_at(stabs, middle)->offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low > function->first_row ? row_at(stabs, low - 1) : &function->definition;
}

bool ct_stabs_ask(struct ct_stabs *stabs, enum ct_question question, uint64_t address,
                  struct ct_place *place)
{
    const struct ct_range *range = ct_range_map_find(&stabs->ranges, address);
    if (!range)
        return false;
    const struct function *function =
        &g_array_index(stabs->functions, struct function, range->value);
    uint64_t offset = address - function->start;
    if (function->size_bytes && offset >= function->size_bytes)
        return false;
    const struct row *row =
        question == CT_ASK_LINES ? row_around(stabs, function, offset) : &function->definition;
    *place = (struct ct_place){ .symbol = function->symbol,
                                .file = row->file,
                                .entry = function->start,
                                .line = row->file ? row->line : 0 };
    return true;
}

#include "symbols/dwarf/reader.h"

#include "symbols/debug_file.h"
#include "symbols/dwarf/unit.h"

static void open_companions(struct ct_dwarf_reader *reader)
{
    const struct ct_dwarf_source *source = &reader->source;
    g_autofree char *package = g_strconcat(source->binary->path, ".dwp", NULL);
    reader->package = ct_dwarf_file_open(reader, ct_debug_file_try(package), true);

    struct ct_elf *shared = ct_debug_file_find_shared(source->debug, source->sysroot);
    reader->shared = ct_dwarf_file_open(reader, shared, false);
    if (reader->shared && reader->shared->handle && reader->main->handle)
        dwarf_set_tied_dbg(reader->main->handle, reader->shared->handle, NULL);
    const char *wanted =
        ct_bytes_string(ct_section_bytes(ct_elf_section(source->debug, ".gnu_debugaltlink")), 0);
    if (wanted && !shared)
        ct_dwarf_complain(reader,
                          "%s: part of its DWARF is in %s, which is missing or from another "
                          "build. Install that file, or give --sysroot",
                          source->debug->path, wanted);
}

struct ct_dwarf_reader *ct_dwarf_reader_create(const struct ct_dwarf_source *source)
{
    struct ct_dwarf_reader *reader = g_new0(struct ct_dwarf_reader, 1);
    reader->source = *source;
    reader->main = ct_dwarf_file_open(reader, source->debug, false);
    open_companions(reader);

    // Not from .debug_aranges, which Clang leaves out. Backwards, so that of the units that claim
    // one inline function the first wins, as its copy did in the linker.
    for (uint32_t i = reader->main->units->len; i-- > 0;) {
        struct ct_unit *unit = reader->main->units->pdata[i];
        uint64_t first = 0;
        bool has_ranges = ct_entry_add_ranges((struct ct_entry){ unit, unit->die },
                                              &reader->unit_ranges, i, &first);
        if (!has_ranges && unit->version == 2) // Strict version 2 cannot describe scattered code.
            ct_unit_add_line_ranges(unit, &reader->unit_ranges, i);
    }
    return reader;
}

/** True if the unit had something to say, and nothing went wrong on the way. */
static bool ask_unit(struct ct_unit *unit, enum ct_question question, uint64_t address,
                     GArray *places)
{
    const struct ct_dwarf_reader *reader = unit->file->reader;
    unsigned errors_before = reader->error_count;
    unsigned places_before = places->len;
    if (unit->is_damaged)
        return false;
    if (!ct_unit_find_function(ct_unit_contents(unit), question, address, places)) {
        struct ct_place place = { 0 };
        ct_unit_find_line(unit, question, address, &place);
        if (place.file)
            g_array_append_val(places, place);
    }
    unit->is_damaged = reader->error_count != errors_before;
    if (unit->is_damaged)
        g_array_set_size(places, places_before);
    return places->len > places_before;
}

void ct_dwarf_reader_ask(struct ct_dwarf_reader *reader, enum ct_question question,
                         uint64_t address, GArray *places)
{
    const struct ct_range *range = ct_range_map_find(&reader->unit_ranges, address);
    for (; range; range = ct_range_map_next(&reader->unit_ranges, range, address))
        if (ask_unit(reader->main->units->pdata[range->value], question, address, places))
            return;
    struct ct_place nothing = { 0 };
    g_array_append_val(places, nothing);
}

const char *ct_dwarf_reader_complaint(const struct ct_dwarf_reader *reader)
{
    return reader->complaint;
}

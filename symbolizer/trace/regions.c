#include "trace/regions.h"

#include <string.h>

enum {
    MAX_TEXT_BYTES = 8192 // Of a name and a path. The rest is not read.
};

void ct_trace_regions_deinit(struct ct_trace_regions *regions)
{
    g_clear_pointer(&regions->list, g_ptr_array_unref);
    ct_index_deinit(&regions->by_key);
}

void ct_trace_regions_read(struct ct_trace_regions *regions, struct ct_cursor *cursor,
                           const struct ct_format_chunk *chunk)
{
    size_t text_bytes = chunk->size_bytes - sizeof *chunk - chunk->record_bytes;
    text_bytes = MIN(text_bytes, MAX_TEXT_BYTES);
    g_autofree struct ct_trace_region *region = g_malloc0(sizeof *region + text_bytes + 2);
    // A running program fills in the key last.
    if (!ct_cursor_read_record(cursor, &ct_layout_region, chunk->record_bytes, &region->record) ||
        region->record.key == 0 || !ct_cursor_read_bytes(cursor, text_bytes, region->name))
        return;
    region->file = region->name + strlen(region->name) + 1;

    if (!regions->list)
        regions->list = g_ptr_array_new_with_free_func(g_free);
    uint32_t fresh = regions->list->len;
    if (ct_index_intern(&regions->by_key, region->record.key, fresh) == fresh)
        g_ptr_array_add(regions->list, g_steal_pointer(&region));
}

const struct ct_trace_region *ct_trace_regions_at(const struct ct_trace_regions *regions,
                                                  uint64_t function)
{
    uint32_t position = regions->list ? ct_index_find(&regions->by_key, function) : CT_INDEX_NONE;
    return position == CT_INDEX_NONE ? NULL : regions->list->pdata[position];
}

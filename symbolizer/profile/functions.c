#include "profile/functions.h"

#include "base/text.h"
#include "symbols/source_path.h"

#include <inttypes.h>
#include <string.h>

struct module_functions {
    struct ct_index by_address;
    struct ct_index by_entry;
};

struct source {
    char *raw;
    char *printable;
};

struct ct_functions {
    const char *const *source_map;
    GPtrArray *list;
    GArray *modules; // struct module_functions: first for no module, then by position.
    GHashTable *by_definition;
    GHashTable *sources; // By the recorded path.
    struct ct_function *unplaced;
};

static guint hash_definition(const void *key)
{
    const struct ct_function *function = key;
    return g_str_hash(function->name) ^ g_str_hash(function->module->name) * 31 ^
           g_str_hash(function->source) * 17 ^ function->line << 16;
}

static gboolean is_same_definition(const void *left, const void *right)
{
    const struct ct_function *a = left, *b = right;
    return a->line == b->line && strcmp(a->name, b->name) == 0 &&
           strcmp(a->source, b->source) == 0 && strcmp(a->module->name, b->module->name) == 0;
}

static void free_function(void *data)
{
    struct ct_function *function = data;
    g_free((char *)function->name);
    g_strfreev(function->other_names);
    g_free(function);
}

static void free_source(void *data)
{
    struct source *source = data;
    g_free(source->raw);
    g_free(source->printable);
    g_free(source);
}

static void clear_module_functions(void *data)
{
    struct module_functions *known = data;
    ct_index_deinit(&known->by_address);
    ct_index_deinit(&known->by_entry);
}

struct ct_functions *ct_functions_create(const char *const *source_map)
{
    struct ct_functions *functions = g_new0(struct ct_functions, 1);
    functions->source_map = source_map;
    functions->list = g_ptr_array_new_with_free_func(free_function);
    functions->modules = g_array_new(FALSE, TRUE, sizeof(struct module_functions));
    g_array_set_clear_func(functions->modules, clear_module_functions);
    functions->by_definition = g_hash_table_new(hash_definition, is_same_definition);
    functions->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_source);
    return functions;
}

void ct_functions_destroy(struct ct_functions *functions)
{
    if (!functions)
        return;
    g_hash_table_unref(functions->by_definition);
    g_hash_table_unref(functions->sources);
    g_array_unref(functions->modules);
    g_ptr_array_unref(functions->list);
    g_free(functions);
}

GPtrArray *ct_functions_list(const struct ct_functions *functions)
{
    return functions->list;
}

/** Takes over `name`. */
static struct ct_function *draft(char *name, const struct ct_module *module, uint64_t address)
{
    struct ct_function *function = g_new0(struct ct_function, 1);
    function->name = name;
    function->module = module;
    function->address = address;
    function->extremes.shortest_ns = UINT64_MAX;
    return function;
}

static struct ct_function *enter(struct ct_functions *functions, struct ct_function *function)
{
    function->id = functions->list->len;
    g_ptr_array_add(functions->list, function);
    return function;
}

static const struct source *source_of(struct ct_functions *functions, const char *recorded)
{
    struct source *source = g_hash_table_lookup(functions->sources, recorded);
    if (!source) {
        source = g_new(struct source, 1);
        source->raw = ct_source_map_apply(functions->source_map, recorded);
        source->printable = ct_text_printable(source->raw);
        g_hash_table_insert(functions->sources, g_strdup(recorded), source);
    }
    return source;
}

static GStrv split_printable(const char *lines)
{
    enum {
        MAX_NAMES = 4096
    };
    GStrv names = g_strsplit(lines, "\n", MAX_NAMES);
    for (char **name = names; *name; name++) {
        g_autofree char *raw = *name;
        *name = ct_text_printable(raw);
    }
    return names;
}

static struct ct_function *define(struct ct_functions *functions, const struct ct_module *module,
                                  const struct ct_name_entry *entry)
{
    struct ct_function *function = draft(ct_text_printable(entry->name), module, entry->entry);
    if (entry->other_names)
        function->other_names = split_printable(entry->other_names);
    if (!entry->file)
        return enter(functions, function);

    const struct source *source = source_of(functions, entry->file);
    function->source = source->raw;
    function->file = source->printable;
    function->line = entry->line;
    struct ct_function *twin = g_hash_table_lookup(functions->by_definition, function);
    if (twin) {
        free_function(function);
        return twin;
    }
    g_hash_table_add(functions->by_definition, function);
    return enter(functions, function);
}

static uint32_t first_sight(struct ct_functions *functions, struct module_functions *known,
                            const struct ct_module *module, uint64_t address)
{
    const struct ct_name_entry *entry = module ? ct_name_table_at(module->names, address) : NULL;
    if (!entry || !entry->name) {
        char *name = g_strdup_printf("%s%s0x%" PRIx64, module ? module->name : "",
                                     module ? "+" : "", address);
        return enter(functions, draft(name, module, address))->id;
    }
    uint32_t id = ct_index_find(&known->by_entry, entry->entry);
    if (id != CT_INDEX_NONE)
        return id;
    return ct_index_intern(&known->by_entry, entry->entry, define(functions, module, entry)->id);
}

struct ct_function *ct_functions_at(struct ct_functions *functions, const struct ct_module *module,
                                    uint64_t address)
{
    guint position = module ? module->position + 1 : 0;
    if (position >= functions->modules->len)
        g_array_set_size(functions->modules, position + 1);
    struct module_functions *known =
        &g_array_index(functions->modules, struct module_functions, position);
    uint32_t id = ct_index_find(&known->by_address, address);
    if (id == CT_INDEX_NONE)
        id = ct_index_intern(&known->by_address, address,
                             first_sight(functions, known, module, address));
    return functions->list->pdata[id];
}

struct ct_function *ct_functions_unplaced(struct ct_functions *functions)
{
    if (!functions->unplaced)
        functions->unplaced = enter(functions, draft(g_strdup(CT_PATHLESS_NAME), NULL, 0));
    return functions->unplaced;
}

#include "profile/seal.h"

#include "trace/rewrite.h"

/** Gives a module in which an address has no name, or NULL. */
static const struct ct_module *seal_tree(struct ct_trace *trace, const struct ct_trace_tree *tree,
                                         struct ct_module *const *found)
{
    const struct ct_module *lacking = NULL;
    for (guint i = 0; i < tree->nodes->len; i++) {
        const struct ct_format_node *node = &ct_trace_nodes(tree)[i];
        uint32_t position = ct_trace_module_position(trace, node->module);
        if (position == CT_INDEX_NONE || node->function == 0)
            continue;
        struct ct_trace_module *loaded = trace->modules->pdata[position];
        uint64_t address = ct_trace_link_address(trace, loaded, node->function);
        const struct ct_name_entry *entry = ct_name_table_at(found[position]->names, address);
        if (!entry) {
            lacking = found[position];
            continue;
        }
        if (!loaded->sealed)
            loaded->sealed = ct_name_table_create();
        const struct ct_name_entry *old = ct_name_table_at(loaded->sealed, address);
        if (!old || (entry->name && !old->name) || (entry->file && !old->file))
            ct_name_table_put(loaded->sealed, entry);
    }
    return lacking;
}

struct ct_error *ct_seal(struct ct_trace *trace, struct ct_modules *modules)
{
    g_autofree struct ct_module **found = g_new(struct ct_module *, trace->modules->len);
    struct ct_error *error = ct_modules_resolve(modules, trace, found);
    if (error)
        return error;

    const struct ct_module *lacking = NULL;
    for (guint i = 0; i < trace->trees->len; i++) {
        const struct ct_module *module = seal_tree(trace, trace->trees->pdata[i], found);
        lacking = lacking ? lacking : module;
    }
    if ((error = ct_trace_rewrite(trace)) || !lacking)
        return error;
    return ct_fail(CT_FAULT_MISSING, "%s: the names of %s are not sealed: %s", trace->path,
                   lacking->name, lacking->problem);
}

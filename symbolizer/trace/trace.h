// One trace, decoded and checked. Reading never alters the file.
#ifndef CT_TRACE_H
#define CT_TRACE_H

#include "base/index.h"
#include "trace/name_table.h"
#include "trace/regions.h"

struct ct_trace_module {
    uint32_t id;
    struct ct_format_module layout;
    char *path;                   // Raw bytes, on the machine where the program ran.
    struct ct_name_table *sealed; // NULL unless the trace holds this module's names.
};

/**
 * Every reference to a node, in `state`, nodes and samples alike, is below `nodes->len`. Node 0 is
 * the root. Any other has a lower `parent`, which is a hub if and only if the node is pathless.
 */
struct ct_trace_tree {
    uint32_t id;
    struct ct_format_tree state;
    GArray *nodes;              // struct ct_format_node
    GArray *samples;            // struct ct_format_sample
    struct ct_trace_tree *host; // The thread's own tree, if this one holds its signal handlers.
    uint64_t guest_cpu_ns;      // Seen in the trees that have this one as their `host`.
};

struct ct_trace_chunk {
    uint64_t offset; // Of its header.
    struct ct_format_chunk header;
};

struct ct_trace {
    char *path;
    struct ct_format_header header;
    GPtrArray *command; // Raw arguments.
    GPtrArray *modules; // struct ct_trace_module
    GPtrArray *trees;   // struct ct_trace_tree
    uint64_t end_ticks; // The last moment at which the program is known to have been alive.
    struct ct_trace_regions regions;
    bool is_running;
    bool is_partial; // The file ends early, or refers to records that it lacks.

    // For chunks that are not decoded above: all of them in order, and the open file.
    GArray *chunks; // struct ct_trace_chunk
    struct ct_cursor *cursor;

    struct ct_index module_index;
};

/** A file that is no trace at all is CT_FAULT_MISMATCH. Errors name the file. */
struct ct_error *ct_trace_create(const char *path, struct ct_trace **out);
void ct_trace_destroy(struct ct_trace *trace); // Accepts NULL.
CT_DEFINE_SCOPED(ct_trace)

/** Reads no more than the header. */
struct ct_error *ct_trace_peek(const char *path, struct ct_format_header *header);

/** The position in `modules`, or CT_INDEX_NONE. */
uint32_t ct_trace_module_position(const struct ct_trace *trace, uint32_t id);

/** The address as it stands in the module's file. `module` may be NULL. */
uint64_t ct_trace_link_address(const struct ct_trace *trace, const struct ct_trace_module *module,
                               uint64_t address);

static inline const struct ct_format_node *ct_trace_nodes(const struct ct_trace_tree *tree)
{
    return (const struct ct_format_node *)(const void *)tree->nodes->data;
}

/** False for the root and for hubs. */
static inline bool ct_trace_node_has_calls(const struct ct_format_node *node)
{
    return node->kind != CT_NODE_ROOT && node->kind != CT_NODE_HUB;
}

#endif

#include "export/stacks.h"

#include "view/progress.h"

struct walk {
    const struct export_job *job;
    stack_visitor *enter, *leave;
    void *context;
};

static void visit(const struct walk *walk, stack_visitor *visitor, const struct ct_path *path,
                  uint32_t depth)
{
    if (visitor)
        visitor(&(struct stack_frame){ names_id(walk->job->names, path->function), depth,
                                       path->calls, path->self.ns, path->total.ns },
                walk->context);
}

static void visit_pathless(const struct walk *walk, const struct ct_path *caller, uint32_t depth)
{
    if (caller->pathless_ns == 0)
        return;
    struct ct_path path = { .self.ns = caller->pathless_ns, .total.ns = caller->pathless_ns };
    visit(walk, walk->enter, &path, depth);
    visit(walk, walk->leave, &path, depth);
}

void stacks_walk(const struct export_job *job, stack_visitor *enter, stack_visitor *leave,
                 void *context)
{
    const struct walk walk = { job, enter, leave, context };
    const struct ct_path *paths = ct_profile_path(job->profile, 0);
    g_auto(progress_t) progress = progress_start("writing stacks", job->profile->paths->len);
    uint32_t depth = 0;
    for (uint32_t at = paths[0].first_child; at;) {
        visit(&walk, enter, &paths[at], depth++);
        progress_advance(&progress, 1);

        uint32_t next = paths[at].first_child;
        for (; !next && at; at = paths[at].parent) {
            visit_pathless(&walk, &paths[at], depth);
            visit(&walk, leave, &paths[at], --depth);
            next = paths[at].next_sibling;
        }
        at = next;
    }
    visit_pathless(&walk, &paths[0], 0);
}

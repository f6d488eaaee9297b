// What a profile keeps of its traces in order to read their timelines. Private to this folder.
#ifndef CT_LANES_H
#define CT_LANES_H

#include "profile/timeline.h"
#include "trace/track.h"

struct ct_lane_source {
    struct ct_lane lane; // First, so that either leads to the other.
    const struct ct_trace *trace;
    const struct ct_trace_tree *tree;
    struct ct_function *const *functions; // By node.
    uint64_t offset_ns;                   // From the earliest trace's start to this one's.
};

/** The window and the least duration, in the trace's own units. */
struct ct_track_range ct_lane_range(const struct ct_lane_source *source, struct ct_window window,
                                    uint64_t least_ns);

/** Replaces the counts and times of `tree`, which is the source's, by those within the window. */
struct ct_error *ct_lane_recount(const struct ct_lane_source *source, struct ct_trace_tree *tree,
                                 struct ct_thread *thread, struct ct_window window,
                                 struct ct_watcher *watcher);

/** An error if the track met damage, or its file could not be read. */
struct ct_error *ct_lane_check(const struct ct_lane_source *source, const struct ct_track *track);

#define CT_HOW_TO_GET_A_TIMELINE \
    "run the program with `calltick record --timeline` or CALLTICK_TIMELINE=all"

#endif

// Storing names in a trace, so that it opens with no binary at hand.
#ifndef CT_SEAL_H
#define CT_SEAL_H

#include "profile/modules.h"

/**
 * Rewrites the trace with all the names that can be found. If some cannot, it keeps the others
 * and then fails. One `modules` may serve many traces.
 */
struct ct_error *ct_seal(struct ct_trace *trace, struct ct_modules *modules);

#endif

// The only code that changes a trace.
#ifndef CT_REWRITE_H
#define CT_REWRITE_H

#include "trace/trace.h"

/**
 * Replaces the file, atomically, by one with the ending in `trace->header` and each module's
 * `sealed` names. Every other chunk is kept, known or not. Refuses a running or partial trace.
 */
struct ct_error *ct_trace_rewrite(const struct ct_trace *trace);

#endif

// Tells the user where a program's BEGIN and END do not pair up.
#ifndef CT_REGION_MISUSE_H
#define CT_REGION_MISUSE_H

#include "trace/trace.h"

/** Appends printable sentences to `warnings`, leaving out those that it already has. */
void ct_region_misuse_warn(const struct ct_trace *trace, GPtrArray *warnings);

#endif

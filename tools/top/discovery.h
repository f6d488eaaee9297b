// Finding the traces that are worth watching. Each function adds real paths to `found`, which
// frees them with g_free; they may repeat.
#ifndef CT_TOP_DISCOVERY_H
#define CT_TOP_DISCOVERY_H

#include <glib.h>

/** Those of the running processes that this user may inspect. */
void discover_running(GPtrArray *found);

/** Those in `folder` that were written in the last two minutes. */
void discover_recent(const char *folder, GPtrArray *found);

#endif

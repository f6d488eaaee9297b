// GCC's options for leaving source files uninstrumented, as lines of a response file.
#ifndef CT_FLAG_EXCLUDE_H
#define CT_FLAG_EXCLUDE_H

#include "base/error.h"

#include <glib.h>

/** Appends options for the headers in `folders`, a compiler's search list. */
void flag_exclude_system_headers(GString *options, char *const *folders);

/** Appends options for a file or folder of the user's. Warns of neighbours that they catch too. */
struct ct_error *flag_exclude_path(GString *options, const char *path);

#endif

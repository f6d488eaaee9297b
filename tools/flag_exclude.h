// GCC's option for leaving source files uninstrumented, quoted for a response file. It is built up
// in `option`, which starts empty.
#ifndef CT_FLAG_EXCLUDE_H
#define CT_FLAG_EXCLUDE_H

#include "base/error.h"

#include <glib.h>

/** Adds the headers in `folders`, a compiler's search list. */
void flag_exclude_system_headers(GString *option, char *const *folders);

/** Adds a file or folder of the user's. Warns of neighbours that go with it. */
struct ct_error *flag_exclude_path(GString *option, const char *path);

#endif

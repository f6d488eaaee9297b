// Finding traces in a folder.
#ifndef CT_FOLDER_H
#define CT_FOLDER_H

#include "base/error.h"

#include <glib.h>

#define CT_TRACE_SUFFIX ".calltick"

/** The paths of the regular files named *.calltick in `folder`, oldest run first. */
struct ct_error *ct_folder_list_traces(const char *folder, GPtrArray **paths);

#endif

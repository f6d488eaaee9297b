// The runtime for a compiler's target: the installed one if it fits, else one built on the spot.
#ifndef CT_FLAG_RUNTIME_H
#define CT_FLAG_RUNTIME_H

#include "flag_compiler.h"

#define FLAG_RUNTIME_ARCHIVE "libcalltick_rt.a"

struct flag_runtime {
    char *archive;
    char *header_folder;     // Holds the public headers and nothing else.
    char *linker_options;    // One a line. They follow the archive.
    bool only_in_executable; // Shared objects get no copy, and call the executable's.
};

struct ct_error *flag_runtime_create(const struct flag_compiler *compiler,
                                     struct flag_runtime **out);
void flag_runtime_destroy(struct flag_runtime *runtime); // Accepts NULL.
CT_DEFINE_SCOPED(flag_runtime)

#endif

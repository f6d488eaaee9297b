// What `calltick flag` needs to know about a compiler. It asks once, and keeps the answers.
#ifndef CT_FLAG_COMPILER_H
#define CT_FLAG_COMPILER_H

#include "base/error.h"
#include "base/scoped.h"

#include <glib.h>
#include <stdbool.h>

struct flag_compiler {
    char *name;     // The command as it was given.
    GStrv words;    // The command, less options that must not reach the runtime.
    char *identity; // Changes when the command does, or a program that it names.
    char *triple;
    GStrv header_folders; // Where it finds the system's headers, for C and C++.
    bool is_clang;
    int pointer_bytes;
    int glibc_minor; // 0 with any other C library.
};

/** `command` is split as a shell would: "ccache gcc -m32". NULL picks the machine's own. */
struct ct_error *flag_compiler_create(const char *command, struct flag_compiler **out);
void flag_compiler_destroy(struct flag_compiler *compiler); // Accepts NULL.
CT_DEFINE_SCOPED(flag_compiler)

/**
 * Runs `command` followed by `arguments`. The error quotes its complaint. The caller frees `output`
 * and `diagnostics` with g_free; either may be NULL.
 */
struct ct_error *flag_run_tool(char *const *command, const char *const *arguments, char **output,
                               char **diagnostics);

#endif

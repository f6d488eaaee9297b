// The subcommands of calltick, and what they share.
#ifndef CT_COMMAND_H
#define CT_COMMAND_H

#include "base/error.h"

struct command {
    const char *name;
    const char *summary;
    /** Parses its own options; argv[0] is the command's name. `status` starts as 0. */
    struct ct_error *(*run)(int argc, const char **argv, int *status);
};

#endif

// The subcommands of calltick. To add one, declare it here and give it a row in command.c.
#ifndef CT_COMMAND_H
#define CT_COMMAND_H

#include "base/error.h"

#include <stddef.h>

/**
 * Parses its own options; argv[0] is the command's name. `status` starts as 0. If it is still 0
 * when an error is returned, the exit status follows from the error's fault.
 */
typedef struct ct_error *command_run(int argc, const char **argv, int *status);

struct command {
    const char *name;
    const char *operands; // As the usage line shows them.
    const char *summary;
    const char *example;
    command_run *run;
};

command_run flag_run;
command_run report_run;
command_run graph_run;
command_run record_run;
command_run tree_run;
command_run top_run;
command_run diff_run;
command_run lines_run;
command_run annotate_run;
command_run slowest_run;
command_run replay_run;
command_run info_run;
command_run html_run;
command_run export_run;
command_run seal_run;
command_run help_run;
command_run symbolize_run;

const struct command *command_named(const char *name); // NULL if there is none.
const struct command *command_at(size_t index);        // NULL past the last.

/** Writes one line to standard error, made printable. */
void command_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** Takes over and reports `error`, checks standard output, and gives the exit status. */
int command_finish(struct ct_error *error, int status);

#endif

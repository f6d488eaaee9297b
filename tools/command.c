#include "command.h"

#include "base/text.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

enum {
    STATUS_FAILED = 1,
    STATUS_USAGE = 2
};

// In the order of a user's work.
static const struct command commands[] = {
    { "flag", "", "Print the one argument that builds a profiled program",
      "gcc -O2 -g $(calltick flag) prog.c -o prog", flag_run },
    { "record", "-- PROGRAM [ARGUMENT...]", "Run a program and seal its trace",
      "calltick record -o run.calltick -- ./prog input.txt", record_run },
    { "report", "[TRACE...]", "Rank functions by the time spent in them",
      "calltick report --sort total --limit 10", report_run },
    { "graph", "[FUNCTION] [TRACE...]", "Show who calls a function, and what it calls",
      "calltick graph parse", graph_run },
    { "tree", "[TRACE...]", "Show the call tree, top-down or inverted", "calltick tree --inverted",
      tree_run },
    { "slowest", "[FUNCTION] [TRACE...]", "Show the longest single calls: when, where and why",
      "calltick slowest handle_request", slowest_run },
    { "replay", "[TRACE...]", "Show a timeline, call by call",
      "calltick replay --min 10ms --from 2s", replay_run },
    { "lines", "[TRACE...]", "Rank source lines, in a trace recorded with --lines",
      "calltick lines --limit 10", lines_run },
    { "annotate", "[FUNCTION|FILE] [TRACE...]", "Show source text with time beside each line",
      "calltick annotate --asm parse", annotate_run },
    { "top", "[TRACE...]", "Watch running programs", "calltick top", top_run },
    { "diff", "[OLD NEW]", "Show what became slower or faster",
      "calltick diff --fail-above 5% before.calltick after.calltick", diff_run },
    { "info", "[TRACE...]", "Show what a trace holds and how the run ended",
      "calltick info prog.4121.calltick", info_run },
    { "html", "[TRACE...]", "Write one page with a flame graph, tables and source",
      "calltick html -o profile.html", html_run },
    { "export", "[TRACE...]", "Write the profile in another tool's format",
      "calltick export --format pprof -o prog.pb.gz", export_run },
    { "seal", "[TRACE...]", "Store names in a trace, so that it opens without the binary",
      "calltick seal prog.4121.calltick", seal_run },
    { "symbolize", "-e EXE [ADDRESS...]",
      "Turn addresses into functions and lines, as addr2line does",
      "calltick symbolize -e prog -f -i -C 0x1139", symbolize_run },
    { "help", "[COMMAND]", "Show a command's options", "calltick help report", help_run },
};

const struct command *command_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    return NULL;
}

const struct command *command_at(size_t index)
{
    return index < G_N_ELEMENTS(commands) ? &commands[index] : NULL;
}

void command_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = ct_text_printable(raw);
    fprintf(stderr, "calltick: %s\n", text);
}

int command_finish(struct ct_error *error, int status)
{
    if ((fflush(stdout) != 0 || ferror(stdout)) && !error)
        error = ct_fail(CT_FAULT_IO, "cannot write to standard output: %s", g_strerror(errno));
    if (!error)
        return status;
    command_warn("%s", ct_error_text(error));
    if (status == 0)
        status = ct_error_fault(error) == CT_FAULT_USAGE ? STATUS_USAGE : STATUS_FAILED;
    ct_error_destroy(error);
    return status;
}

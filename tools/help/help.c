// `calltick help`: the list of commands, one command's options, or all of it as a file to install.
#include "help/catalogue.h"
#include "options.h"

#include <stdio.h>

static void print_overview(void)
{
    puts("calltick shows where a C, C++ or Fortran program spends its time.\n\n"
         "Usage: calltick COMMAND [OPTION...]\n"
         "       calltick --version\n");
    const struct command *command = NULL;
    for (size_t i = 0; (command = command_at(i)); i++)
        printf("  %-10s %s\n%15s$ %s\n", command->name, command->summary, "", command->example);
}

static struct ct_error *print_file(const char *format)
{
    static const char *const formats[] = { "man", "bash", "zsh", NULL };
    static catalogue_printer *const printers[] = { print_man_page, print_bash_completion,
                                                   print_zsh_completion };
    int chosen = 0;
    g_autoptr(GArray) catalogue = NULL;
    struct ct_error *error = options_choose("--format", format, formats, &chosen);
    if (!error)
        error = catalogue_create(&catalogue);
    if (!error)
        printers[chosen]((const void *)catalogue->data);
    return error;
}

struct ct_error *help_run(int argc, const char **argv, int *status)
{
    g_autofree char *format = NULL;
    g_auto(GStrv) names = NULL;
    const struct poptOption options[] = {
        { "format", 0, POPT_ARG_STRING, (void *)&format, 0,
          "man, bash or zsh: print the manual page or a completion script", "FORMAT" },
        POPT_TABLEEND,
    };
    struct ct_error *error = options_parse_leading(argc, argv, options, &names);
    if (error)
        return error;
    if (format && names[0])
        return ct_fail(CT_FAULT_USAGE, "--format covers every command; leave out '%s'", names[0]);
    if (format)
        return print_file(format);
    if (!names[0]) {
        print_overview();
        return NULL;
    }
    const struct command *command = command_named(names[0]);
    if (!command)
        return ct_fail(CT_FAULT_USAGE, "there is no command '%s'; `calltick help` lists them",
                       names[0]);
    return command->run(2, (const char *[]){ command->name, "--help", NULL }, status);
}

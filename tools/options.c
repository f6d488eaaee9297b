#include "options.h"

#include "command.h"

#include <stdlib.h>
#include <string.h>

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(poptContext, poptFreeContext, NULL)

static void print_help(const struct command *command, const struct poptOption *table)
{
    g_autofree char *name = g_strconcat("calltick ", command->name, NULL);
    g_autofree char *usage = g_strconcat("[OPTION...] ", command->operands, NULL);
    g_auto(poptContext) context = poptGetContext(NULL, 1, (const char *[]){ name, NULL }, table, 0);
    poptSetOtherOptionHelp(context, usage);
    printf("%s.\n\n", command->summary);
    poptPrintHelp(context, stdout, 0);
    printf("\nExample: %s\n", command->example);
}

static void print_listing(const struct poptOption *option)
{
    for (; option->longName || option->shortName || option->arg; option++) {
        if ((option->argInfo & POPT_ARG_MASK) == POPT_ARG_INCLUDE_TABLE)
            print_listing(option->arg);
        else if (option->longName && !(option->argInfo & POPT_ARGFLAG_DOC_HIDDEN))
            printf("%s\t%.1s\t%s\t%s\t%s\n", option->longName, &option->shortName,
                   option->argDescrip ? option->argDescrip : "",
                   option->argInfo & POPT_ARGFLAG_OPTIONAL ? "optional" : "", option->descrip);
    }
}

static struct ct_error *parse(int argc, const char **argv, const struct poptOption *table,
                              unsigned flags, GStrv *operands)
{
    int wants_help = 0;
    int wants_listing = 0;
    const struct poptOption whole[] = {
        { NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)table, 0, NULL, NULL },
        { "help", 0, POPT_ARG_NONE | POPT_ARGFLAG_DOC_HIDDEN, &wants_help, 0, NULL, NULL },
        { OPTIONS_LISTING, 0, POPT_ARG_NONE | POPT_ARGFLAG_DOC_HIDDEN, &wants_listing, 0, NULL,
          NULL },
        POPT_TABLEEND,
    };
    g_auto(poptContext) context = poptGetContext(NULL, argc, argv, whole, flags);
    int result = poptGetNextOpt(context);
    if (result < -1)
        return ct_fail(CT_FAULT_USAGE, "%s: %s; see `calltick help %s`",
                       poptBadOption(context, POPT_BADOPTION_NOALIAS), poptStrerror(result),
                       argv[0]);
    if (wants_help)
        print_help(command_named(argv[0]), table);
    else if (wants_listing)
        print_listing(table);
    if (wants_help || wants_listing)
        exit(command_finish(NULL, 0));

    const char **rest = poptGetArgs(context);
    if (operands)
        *operands = rest ? g_strdupv((char **)rest) : g_new0(char *, 1);
    else if (rest)
        return ct_fail(CT_FAULT_USAGE, "%s: unexpected argument; see `calltick help %s`", rest[0],
                       argv[0]);
    return NULL;
}

struct ct_error *options_parse(int argc, const char **argv, const struct poptOption *table,
                               GStrv *operands)
{
    return parse(argc, argv, table, 0, operands);
}

struct ct_error *options_parse_leading(int argc, const char **argv, const struct poptOption *table,
                                       GStrv *operands)
{
    return parse(argc, argv, table, POPT_CONTEXT_POSIXMEHARDER, operands);
}

struct ct_error *options_choose(const char *option, const char *value, const char *const *choices,
                                int *index)
{
    for (int i = 0; choices[i]; i++) {
        if (!value || strcmp(value, choices[i]) == 0) {
            *index = i;
            return NULL;
        }
    }
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    return ct_fail(CT_FAULT_USAGE, "%s: '%s' is not one of %s", option, value, list);
}

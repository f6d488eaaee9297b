// A command's options, parsed by popt from the table that also gives its help.
#ifndef CT_OPTIONS_H
#define CT_OPTIONS_H

#include "base/error.h"

#include <glib.h>
#include <popt.h>

/** Every command answers this hidden option with a line for each other: fields divided by tabs. */
#define OPTIONS_LISTING "list-options"
enum option_field {
    OPTION_NAME,
    OPTION_LETTER,
    OPTION_ARGUMENT,
    OPTION_IS_OPTIONAL, // Not empty if the argument may be left out.
    OPTION_DESCRIPTION,
    OPTION_FIELD_COUNT
};

/**
 * Stores each option where `table` says (every `val` is 0), and the other arguments in `operands`,
 * which the caller frees with g_strfreev; if that is NULL, there must be none. The caller also
 * frees what POPT_ARG_STRING and POPT_ARG_ARGV store: g_autofree and g_auto(GStrv) fit.
 * Answers --help itself, and then exits.
 */
struct ct_error *options_parse(int argc, const char **argv, const struct poptOption *table,
                               GStrv *operands);

/** The same, but the first operand ends the options: the rest is another program's. */
struct ct_error *options_parse_leading(int argc, const char **argv, const struct poptOption *table,
                                       GStrv *operands);

/** Finds `value` among `choices`, which end with NULL. A NULL value picks the first. */
struct ct_error *options_choose(const char *option, const char *value, const char *const *choices,
                                int *index);

#endif

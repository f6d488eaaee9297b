// Every command with its options, for the manual page and the shells' completions.
#ifndef CT_HELP_CATALOGUE_H
#define CT_HELP_CATALOGUE_H

#include "command.h"

#include <glib.h>
#include <stdbool.h>

/** What a shell can offer for an argument. */
enum offer {
    OFFER_NOTHING,
    OFFER_CHOICES,
    OFFER_FILES,
    OFFER_FOLDERS,
    OFFER_TRACES,
    OFFER_PROGRAMS,
    OFFER_COMMANDS,
    OFFER_COUNT
};

struct listed_option {
    const char *name;
    char letter;          // Or 0.
    const char *argument; // Empty if it takes none.
    bool is_argument_optional;
    const char *description;
    enum offer offer;
    char *choices; // With OFFER_CHOICES: plain words, divided by spaces.
    GStrv fields;  // Owns the texts.
};

struct listed_command {
    const struct command *command;
    enum offer operands;
    const struct listed_option *options; // The last has no name.
    GArray *storage;
};

/** An array of struct listed_command, which ends with a zeroed one. It owns all that it leads to.
 */
struct ct_error *catalogue_create(GArray **catalogue);

/** Each writes a whole file to standard output. */
typedef void catalogue_printer(const struct listed_command *commands);
catalogue_printer print_man_page;
catalogue_printer print_bash_completion;
catalogue_printer print_zsh_completion;

#endif

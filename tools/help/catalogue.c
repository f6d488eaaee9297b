// A command's option table exists only while the command runs, so each is run and asked for it.
#include "help/catalogue.h"

#include "options.h"

#include <string.h>

/** By the name that the usage line gives to an argument, or to the operands. */
static enum offer offer_for(const char *usage)
{
    static const struct {
        const char *pattern;
        enum offer offer;
    } offers[] = {
        { "\\b(TRACE|OLD NEW)\\b", OFFER_TRACES },
        { "\\b(PROGRAM|COMPILER)\\b", OFFER_PROGRAMS },
        { "\\bCOMMAND\\b", OFFER_COMMANDS },
        { "\\b(FILE|PATH)\\b", OFFER_FILES },
        { "\\bFOLDER\\b", OFFER_FOLDERS },
        { "^(FORMAT|FORM|CLOCK|UNIT|NAME|WHEN)$", OFFER_CHOICES },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(offers); i++)
        if (g_regex_match_simple(offers[i].pattern, usage, 0, 0))
            return offers[i].offer;
    return OFFER_NOTHING;
}

/** "a b c" from a description that says "a, b or c"; otherwise NULL. */
static char *choices_in(const char *description)
{
    g_autoptr(GRegex) list = g_regex_new("\\w+(, (?!or )\\w+)*(,? or|,) \\w+", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(list, description, 0, &match))
        return NULL;
    g_autofree char *text = g_match_info_fetch(match, 0);
    g_auto(GStrv) words = g_regex_split_simple(",? or |, ", text, 0, 0);
    return g_strjoinv(" ", words);
}

static void clear_option(void *item)
{
    struct listed_option *option = item;
    g_strfreev(option->fields);
    g_free(option->choices);
}

static void clear_command(void *item)
{
    g_array_unref(((struct listed_command *)item)->storage);
}

static GArray *read_options(const char *listing)
{
    GArray *options = g_array_new(TRUE, TRUE, sizeof(struct listed_option));
    g_array_set_clear_func(options, clear_option);
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        GStrv fields = g_strsplit(*line, "\t", OPTION_FIELD_COUNT);
        struct listed_option option = {
            .name = fields[OPTION_NAME],
            .letter = fields[OPTION_LETTER][0],
            .argument = fields[OPTION_ARGUMENT],
            .is_argument_optional = fields[OPTION_IS_OPTIONAL][0],
            .description = fields[OPTION_DESCRIPTION],
            .offer = offer_for(fields[OPTION_ARGUMENT]),
            .fields = fields,
        };
        if (option.offer == OFFER_CHOICES && !(option.choices = choices_in(option.description)))
            option.offer = OFFER_NOTHING;
        g_array_append_val(options, option);
    }
    return options;
}

struct ct_error *catalogue_create(GArray **catalogue)
{
    g_autoptr(GArray) list = g_array_new(TRUE, TRUE, sizeof(struct listed_command));
    g_array_set_clear_func(list, clear_command);
    const struct command *command = NULL;
    for (size_t i = 0; (command = command_at(i)); i++) {
        const char *words[] = { "/proc/self/exe", command->name, "--" OPTIONS_LISTING, NULL };
        g_autofree char *listing = NULL;
        g_autoptr(GError) failure = NULL;
        int wait_status = 0;
        if (!g_spawn_sync(NULL, (char **)words, NULL, 0, NULL, NULL, &listing, NULL, &wait_status,
                          &failure) ||
            !g_spawn_check_wait_status(wait_status, &failure))
            return ct_fail(CT_FAULT_IO, "cannot list the options of `calltick %s`: %s",
                           command->name, failure->message);
        GArray *options = read_options(listing);
        struct listed_command listed = { command, offer_for(command->operands),
                                         (void *)options->data, options };
        g_array_append_val(list, listed);
    }
    *catalogue = g_steal_pointer(&list);
    return NULL;
}

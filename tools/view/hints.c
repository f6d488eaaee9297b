#include "view/hints.h"

#include "base/text.h"
#include "command.h"

#include <string.h>

enum {
    MAX_HINTS = 2
};

void hints_append_word(GString *command, const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=:,./@%";
    g_autofree char *quoted = *word && !word[strspn(word, plain)] ? NULL : g_shell_quote(word);
    g_string_append_printf(command, " %s", quoted ? quoted : word);
}

void hints_append_option(GString *command, const char *option, const char *value)
{
    if (value) {
        hints_append_word(command, option);
        hints_append_word(command, value);
    }
}

static void append_options(GString *command, const char *option, GStrv values)
{
    for (; values && *values; values++)
        hints_append_option(command, option, *values);
}

static void append_reading(GString *command, const struct reading *reading)
{
    append_options(command, "--thread", reading->threads);
    append_options(command, "--focus", reading->focus);
    append_options(command, "--hide", reading->hide);
    hints_append_option(command, "--from", reading->from);
    hints_append_option(command, "--to", reading->to);
    append_options(command, "--source-map", reading->source_map);
    hints_append_option(command, "--clock", reading->clock);
    hints_append_option(command, "--exe", reading->exe);
    hints_append_option(command, "--sysroot", reading->sysroot);
    hints_append_option(command, "--names", reading->names);
    for (char **trace = reading->traces; *trace; trace++) {
        g_autofree char *path = g_strconcat(**trace == '-' ? "./" : "", *trace, NULL);
        hints_append_word(command, path);
    }
}

/** The shortest name that means this function alone. */
static char *argument_for(const GPtrArray *functions, const struct ct_function *function)
{
    static const struct screen shortening = { 0 };
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, (void *)function);
    g_autoptr(GHashTable) plain = screen_name_apart(&shortening, alone);

    g_autoptr(GPtrArray) namesakes = NULL;
    ct_error_destroy(
        ct_functions_find(functions, g_hash_table_lookup(plain, function), &namesakes));
    if (!namesakes || !g_ptr_array_find(namesakes, function, NULL))
        return g_strdup(function->name);
    g_autoptr(GHashTable) apart = screen_name_apart(&shortening, namesakes);
    return g_strdup(g_hash_table_lookup(apart, function));
}

void hints_offer(struct hints *hints, const char *reason, const char *command,
                 const struct ct_function *function)
{
    hints_offer_among(hints, reason, command, function, hints->reading->profile->functions);
}

void hints_offer_among(struct hints *hints, const char *reason, const char *command,
                       const struct ct_function *function, const GPtrArray *functions)
{
    g_autofree char *command_name = g_strndup(command, strcspn(command, " "));
    if (hints->count == MAX_HINTS || !command_named(command_name))
        return;
    g_autofree char *argument = argument_for(functions, function);
    g_autoptr(GString) line = g_string_new("calltick ");
    hints_append_word(g_string_append(line, command), argument);
    append_reading(line, hints->reading);

    // A path that cannot be shown as it is cannot be pasted either.
    g_autofree char *shown = ct_text_printable(line->str);
    if (strcmp(shown, line->str) != 0)
        return;
    g_autofree char *why = g_strdup_printf("%s %s", reason, argument);
    g_autoptr(GPtrArray) pieces = g_ptr_array_new();
    g_ptr_array_add(pieces, why);
    g_ptr_array_add(pieces, shown);
    const struct screen *screen = &hints->reading->screen;
    if (hints->count == 0)
        fputc('\n', screen->out);
    screen_flow(screen, hints->count++ ? "      " : "Next: ", pieces, "    ");
}

// Completion for zsh: the body of a function, to be loaded from a file named _calltick.
#include "help/catalogue.h"

#include <stdio.h>

// As actions of _arguments.
static const char *const offers[OFFER_COUNT] = {
    [OFFER_NOTHING] = " ",
    [OFFER_FILES] = "_files",
    [OFFER_FOLDERS] = "_files -/",
    [OFFER_TRACES] = "_files -g \"*.calltick(-.)\"",
    [OFFER_PROGRAMS] = "_command_names -e",
    [OFFER_COMMANDS] = "{_describe command subcommands}",
};

static void print_word(const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    printf(" \\\n        %s", quoted);
}

/** `joint` says how an argument is joined to `name`. */
static void print_option(const struct listed_option *option, const char *name, const char *joint)
{
    g_autoptr(GString) spec = g_string_new(option->description);
    g_string_replace(spec, "\\", "\\\\", 0);
    g_string_replace(spec, "]", "\\]", 0);
    g_autofree char *start = g_strconcat("*", name, *option->argument ? joint : "", "[", NULL);
    g_string_prepend(spec, start);
    g_string_append(spec, option->is_argument_optional ? "]:" : "]");
    if (*option->argument) {
        g_autofree char *label = g_strdelimit(g_strdup(option->argument), ":", ' ');
        if (option->offer == OFFER_CHOICES)
            g_string_append_printf(spec, ":%s:(%s)", label, option->choices);
        else
            g_string_append_printf(spec, ":%s:%s", label, offers[option->offer]);
    }
    print_word(spec->str);
}

static void print_command(const struct listed_command *listed)
{
    printf("%s)\n", listed->command->name);
    if (listed->operands == OFFER_PROGRAMS)
        puts("    local -i dashes=${words[(i)--]}\n"
             "    if ((dashes < CURRENT)); then\n"
             "        shift $dashes words\n"
             "        ((CURRENT -= dashes))\n"
             "        _normal\n"
             "        return\n"
             "    fi");
    fputs("    _arguments -S", stdout);
    for (const struct listed_option *option = listed->options; option->name; option++) {
        g_autofree char *name = g_strconcat("--", option->name, NULL);
        print_option(option, name, option->is_argument_optional ? "=-" : "=");
        if (option->letter)
            print_option(option, (char[]){ '-', option->letter, '\0' }, "+");
    }
    print_word("--help[show the options]");
    g_autofree char *operands = g_strconcat("*:operand:", offers[listed->operands], NULL);
    print_word(operands);
    puts("\n    ;;");
}

void print_zsh_completion(const struct listed_command *commands)
{
    puts("#compdef calltick\n# Made by `calltick help --format zsh`.\nlocal -a subcommands=(");
    for (const struct listed_command *listed = commands; listed->command; listed++) {
        g_autofree char *summary = g_shell_quote(listed->command->summary);
        printf("    %s:%s\n", listed->command->name, summary);
    }
    printf(")\n"
           "if ((CURRENT == 2)); then\n"
           "    _arguments --help --version '1:command:%s'\n"
           "    return\n"
           "fi\n"
           "shift words\n"
           "((CURRENT--))\n"
           "case $words[1] in\n",
           offers[OFFER_COMMANDS]);
    for (const struct listed_command *listed = commands; listed->command; listed++)
        print_command(listed);
    puts("esac");
}

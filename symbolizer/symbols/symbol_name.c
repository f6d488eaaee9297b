#include "symbols/symbol_name.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <string.h>

// The demangler's own limit refuses 1,024 bytes, which templates often pass. It works on the
// stack, so there must still be one.
enum {
    LONGEST_MANGLED_BYTES = 16384
};

static const char *const clone_words[] = { "cold",        "part",    "isra",       "constprop",
                                           "clone",       "eh",      "localalias", "__part",
                                           "specialized", "argelim", "argprom",    NULL };
static const char *const namesake_words[] = { "lto_priv", "llvm", "__uniq", NULL };

/** Drops each ".word" that is listed, and the numbers after it. */
static char *drop_suffixes(const char *symbol, bool namesakes_too)
{
    g_auto(GStrv) pieces = g_strsplit(symbol, ".", -1);
    GString *kept = g_string_new(pieces[0]);
    bool dropping = namesakes_too; // A bare number marks a nested function.
    for (char **piece = pieces[0] ? pieces + 1 : pieces; *piece; piece++) {
        if (!g_ascii_isdigit(**piece))
            dropping = g_strv_contains(clone_words, *piece) ||
                       (namesakes_too && g_strv_contains(namesake_words, *piece));
        if (!dropping)
            g_string_append_printf(kept, ".%s", *piece);
    }
    return g_string_free(kept, FALSE);
}

char *ct_symbol_name_of_original(const char *symbol)
{
    if (!strchr(symbol, '.'))
        return NULL;
    g_autofree char *original = drop_suffixes(symbol, false);
    return strcmp(original, symbol) != 0 ? g_steal_pointer(&original) : NULL;
}

char *ct_symbol_name_plain(const char *symbol)
{
    char *unversioned = g_strndup(symbol, strcspn(symbol, "@"));
    if (!strchr(unversioned, '.'))
        return unversioned;
    char *plain = drop_suffixes(unversioned, true);
    g_free(unversioned);
    return plain;
}

static char *module_procedure(const char *plain)
{
    const char *separator = g_str_has_prefix(plain, "__") ? strstr(plain + 2, "_MOD_") : NULL;
    if (!separator)
        return NULL;
    for (const char *letter = plain; letter < separator; letter++)
        if (g_ascii_isupper(*letter))
            return NULL;
    return g_strdup_printf("%.*s::%s", (int)(separator - plain - 2), plain + 2,
                           separator + strlen("_MOD_"));
}

static char *demangled(const char *plain, int options)
{
    char *name = NULL;
    if (plain[0] == '_' && (plain[1] == 'Z' || plain[1] == 'R') &&
        strlen(plain) <= LONGEST_MANGLED_BYTES)
        name = cplus_demangle(plain, options | DMGL_AUTO | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT);
    return name ? name : g_strdup(plain);
}

char *ct_symbol_name_readable(const char *plain, const char *declared, bool is_fortran)
{
    size_t length = strlen(plain);
    char *name = module_procedure(plain);
    if (name)
        return name;
    if (is_fortran && declared)
        return g_strdup(declared);
    if (is_fortran && g_ascii_islower(plain[0]) && plain[length - 1] == '_')
        return g_strndup(plain, length - 1);
    return demangled(plain, DMGL_PARAMS);
}

char *ct_symbol_name_qualified(const char *plain)
{
    return demangled(plain, 0);
}

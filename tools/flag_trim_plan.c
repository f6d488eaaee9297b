// GCC leaves out each function whose name holds a listed text anywhere: "at" takes "update_state"
// with it. So every text is tried on all the functions of the binaries, called or not.
#include "flag_trim_plan.h"

#include "flag_cache.h"
#include "profile/distortion.h"
#include "symbols/binary.h"
#include "symbols/name_parts.h"
#include "symbols/source_path.h"
#include "symbols/symbol_name.h"
#include "symbols/symbol_table.h"

#include <inttypes.h>
#include <string.h>

/** All the functions that have one symbol. */
struct known {
    char *symbol;
    char *name; // With scopes and template arguments, much as GCC spells it.
    const struct ct_function *trimmed;
    bool must_stay; // One of them is not to be trimmed.
};

struct sighting {
    struct known *known;
    struct ct_binary *binary;
    uint64_t address;
};

struct planner {
    GPtrArray *binaries;
    GHashTable *by_symbol;
    GPtrArray *all;    // struct known
    GArray *sightings; // struct sighting
    GHashTable *trimmed;
    GString *plan;
};

static void free_known(void *data)
{
    struct known *known = data;
    g_free(known->symbol);
    g_free(known->name);
    g_free(known);
}

static struct known *know(struct planner *planner, const char *raw_symbol)
{
    g_autofree char *symbol = ct_symbol_name_plain(raw_symbol);
    struct known *known = g_hash_table_lookup(planner->by_symbol, symbol);
    if (!known) {
        known = g_new0(struct known, 1);
        known->name = ct_symbol_name_qualified(symbol);
        known->symbol = g_steal_pointer(&symbol);
        g_hash_table_insert(planner->by_symbol, known->symbol, known);
        g_ptr_array_add(planner->all, known);
    }
    return known;
}

static void learn_module(struct planner *planner, const struct ct_profile *profile,
                         const struct ct_module *module, struct ct_binary *binary)
{
    g_autoptr(GHashTable) called = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < profile->functions->len; i++) {
        struct ct_function *function = profile->functions->pdata[i];
        if (function->module == module)
            g_hash_table_insert(called, &function->address, function);
    }
    const GArray *symbols = ct_binary_symbols(binary);
    for (guint i = 0; i < symbols->len; i++) {
        const struct ct_symbol *symbol = &g_array_index(symbols, struct ct_symbol, i);
        struct sighting sighting = { know(planner, symbol->name), binary, symbol->start };
        const struct ct_function *function = g_hash_table_lookup(called, &symbol->start);
        if (!function)
            g_array_append_val(planner->sightings, sighting);
        else if (g_hash_table_contains(planner->trimmed, function))
            sighting.known->trimmed = function;
        else
            sighting.known->must_stay = true;
    }
    if (ct_binary_is_by_clang(binary) && (module->layout.flags & CT_MODULE_MAIN))
        g_string_append_printf(planner->plan, "%c\n", TRIM_IS_CLANG);
}

static struct ct_error *learn_modules(struct planner *planner, const struct ct_profile *profile,
                                      const struct ct_module_search *search)
{
    g_autofree bool *has_calls = g_new0(bool, profile->modules->len);
    for (guint i = 0; i < profile->functions->len; i++) {
        const struct ct_function *function = profile->functions->pdata[i];
        if (function->module && function->calls && !function->is_region)
            has_calls[function->module->position] = true;
    }
    const struct ct_run *run = profile->runs->pdata[0];
    SCOPED(ct_modules) *finder = ct_modules_create(search);
    for (guint i = 0; i < profile->modules->len; i++) {
        const struct ct_module *module = profile->modules->pdata[i];
        struct ct_binary *binary = NULL;
        struct ct_error *error =
            has_calls[i] ? ct_modules_open(finder, module, run->path, &binary) : NULL;
        if (error)
            return error;
        if (binary) {
            g_ptr_array_add(planner->binaries, binary);
            learn_module(planner, profile, module, binary);
        }
    }
    return NULL;
}

/** Another use of a trimmed symbol is a copy of that function, or a static namesake. */
static void find_uncalled_namesakes(const struct planner *planner)
{
    for (guint i = 0; i < planner->sightings->len; i++) {
        struct sighting *sighting = &g_array_index(planner->sightings, struct sighting, i);
        const struct ct_function *trimmed = sighting->known->trimmed;
        if (!trimmed || !trimmed->source)
            continue;
        struct ct_definition other;
        ct_binary_define(sighting->binary, &sighting->address, 1, &other);
        sighting->known->must_stay |=
            other.file &&
            strcmp(ct_source_path_base(other.file), ct_source_path_base(trimmed->source)) != 0;
    }
}

static bool is_fortran(const struct ct_function *function)
{
    return function->file &&
           g_regex_match_simple("\\.f(or|pp|\\d\\d)?$", function->file, G_REGEX_CASELESS, 0);
}

/** The name and its nearest scope: GCC and the demangler spell types differently. Or NULL. */
static char *text_for(const struct known *known)
{
    SCOPED(ct_name_parts) *parts =
        ct_name_parts_create(&(struct ct_name){ .whole = known->trimmed->name });
    unsigned count = parts->components->len;
    const struct ct_component *own = ct_name_part(parts, count - 1);
    const struct ct_component *scope = count > 1 ? ct_name_part(parts, count - 2) : NULL;
    if (is_fortran(known->trimmed))
        return g_strdup(own->base);

    const char *before = !scope ? "" : scope->arguments ? ">" : scope->base;
    g_autofree char *text =
        g_strconcat(before, scope ? "::" : "", own->base, own->arguments ? "<" : "", NULL);
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_:<>[]()~!=+-*/%&|^";
    bool is_sure = !text[strspn(text, plain)] && strstr(known->name, text);
    return is_sure ? g_steal_pointer(&text) : NULL;
}

static const struct known *bystander_of(const struct planner *planner, const char *text)
{
    for (guint i = 0; i < planner->all->len; i++) {
        const struct known *other = planner->all->pdata[i];
        if ((!other->trimmed || other->must_stay) && strstr(other->name, text))
            return other;
    }
    return NULL;
}

static void plan_function(const struct planner *planner, const struct known *known)
{
    g_autofree char *text = text_for(known);
    const struct known *bystander = known->must_stay ? known
                                    : text           ? bystander_of(planner, text)
                                                     : NULL;
    g_autofree char *symbol = g_strescape(known->symbol, NULL);
    if (text && !bystander)
        g_string_append_printf(planner->plan, "%c%s\n", TRIM_BY_NAME, text);
    else if (!known->must_stay && !is_fortran(known->trimmed))
        g_string_append_printf(planner->plan, "%c%s\n", TRIM_BY_SYMBOL, symbol);
    else
        g_string_append_printf(planner->plan,
                               "%c%s keeps its hooks, since GCC cannot tell it from %s; rename it, "
                               "or --exclude its file\n",
                               TRIM_REMARK, known->trimmed->name,
                               known->must_stay ? "another of that name" : "a longer name");
}

static struct ct_error *make_plan(const struct ct_profile *profile,
                                  const struct ct_module_search *search, char **plan)
{
    __attribute__((cleanup(ct_distortion_deinit))) struct ct_distortion distortion;
    ct_distortion_init(&distortion, profile);
    g_autoptr(GHashTable) trimmed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < distortion.functions->len; i++)
        g_hash_table_add(trimmed, distortion.functions->pdata[i]);
    g_autoptr(GPtrArray) binaries =
        g_ptr_array_new_with_free_func((GDestroyNotify)ct_binary_destroy);
    g_autoptr(GHashTable) by_symbol = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(free_known);
    g_autoptr(GArray) sightings = g_array_new(FALSE, FALSE, sizeof(struct sighting));
    g_autoptr(GString) text = g_string_new(NULL);
    struct planner planner = { binaries, by_symbol, all, sightings, trimmed, text };

    struct ct_error *error = distortion.calls ? learn_modules(&planner, profile, search) : NULL;
    if (error)
        return error;
    find_uncalled_namesakes(&planner);
    bool has_any = false;
    for (guint i = 0; i < all->len; i++) {
        const struct known *known = all->pdata[i];
        if (known->trimmed)
            plan_function(&planner, known);
        has_any |= known->trimmed != NULL;
    }
    if (distortion.calls && !has_any)
        return ct_fail(CT_FAULT_MISSING, "the program has been stripped of its symbols");
    if (!has_any)
        g_string_append_printf(text, "%cno function is hot and tiny enough to leave out\n",
                               TRIM_REMARK);
    *plan = g_strdup(text->str);
    return NULL;
}

static void append_identity(GString *key, const struct ct_format_header *header)
{
    g_string_append_printf(key, " %" PRIu64 " %" PRIu64 " %" PRIu64, header->process_id,
                           header->start_unix_ns, header->last_ticks);
}

static char *recall(const char *key)
{
    g_autofree char *folder = NULL;
    ct_error_destroy(flag_cache_folder("trim", key, &folder));
    g_autofree char *path = folder ? g_build_filename(folder, "plan", NULL) : NULL;
    char *plan = NULL;
    return path && g_file_get_contents(path, &plan, NULL, NULL) ? plan : NULL;
}

char *flag_trim_recall(char *const *traces)
{
    g_autoptr(GString) key = g_string_new(CALLTICK_VERSION);
    for (; *traces; traces++) {
        struct ct_format_header header = { 0 };
        ct_error_destroy(ct_trace_peek(*traces, &header));
        append_identity(key, &header);
    }
    return recall(key->str);
}

struct ct_error *flag_trim_plan(const struct ct_profile *profile,
                                const struct ct_module_search *search, char **plan)
{
    g_autoptr(GString) key = g_string_new(CALLTICK_VERSION);
    for (guint i = 0; i < profile->runs->len; i++)
        append_identity(key, &((const struct ct_run *)profile->runs->pdata[i])->header);
    if ((*plan = recall(key->str)))
        return NULL;

    g_autofree char *folder = NULL;
    struct ct_error *error = make_plan(profile, search, plan);
    if (error || (error = flag_cache_folder("trim", key->str, &folder)))
        return error;
    return flag_cache_write(folder, "plan", *plan);
}

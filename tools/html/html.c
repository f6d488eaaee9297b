// calltick html: one page that needs nothing else.
#include "command.h"
#include "html/blocks.h"
#include "trace/folder.h"
#include "view/output.h"
#include "view/progress.h"

#include <inttypes.h>
#include <unistd.h>

static struct ct_error *load_thread(const struct reading *reading, uint64_t id,
                                    struct ct_profile **out)
{
    const GPtrArray *runs = reading->profile->runs;
    g_autofree char **paths = g_new0(char *, runs->len + 1);
    for (guint i = 0; i < runs->len; i++)
        paths[i] = ((const struct ct_run *)runs->pdata[i])->path;
    g_autofree char *argument = g_strdup_printf("%" PRIu64, id);
    struct ct_profile_request request = reading_request(reading, paths);
    request.threads = (const char *const[]){ argument, NULL };
    request.lender = reading->profile;
    return ct_profile_create(&request, out);
}

static struct ct_error *write_page(FILE *out, void *context)
{
    const struct reading *reading = context;
    __attribute__((cleanup(page_deinit))) struct page page;
    page_init(&page, &reading->screen, out);
    g_autoptr(GArray) choices = blocks_choose_threads(reading->profile);
    blocks_write_summary(&page, reading, choices);
    blocks_write_view(&page, 0, reading->profile);

    g_auto(progress_t) progress = progress_start("writing threads", choices->len);
    for (guint i = 0; i < choices->len; i++) {
        SCOPED(ct_profile) *profile = NULL;
        struct ct_error *error =
            load_thread(reading, g_array_index(choices, struct thread_choice, i).id, &profile);
        if (error)
            return error;
        blocks_write_view(&page, i + 1, profile);
        progress_advance(&progress, 1);
    }
    page_finish(&page);
    return NULL;
}

/** prog.4121.calltick gives prog.4121.html, here. */
static char *name_after(const struct ct_run *run)
{
    g_autofree char *name = g_path_get_basename(run->path);
    if (g_str_has_suffix(name, CT_TRACE_SUFFIX))
        *strrchr(name, '.') = '\0';
    return g_strconcat(name, ".html", NULL);
}

struct ct_error *html_run(int argc, const char **argv, G_GNUC_UNUSED int *status)
{
    g_auto(reading_t) reading = { .has_no_table = true };
    g_autofree char *path = NULL;
    const struct poptOption own[] = {
        { "output", 'o', POPT_ARG_STRING, (void *)&path, 0, "write here; - is standard output",
          "FILE" },
        POPT_TABLEEND,
    };
    struct ct_error *error = reading_parse(&reading, argc, argv, own);
    if (error || (error = reading_load(&reading)))
        return error;

    bool picks_name = !path && isatty(STDOUT_FILENO);
    if (picks_name)
        path = name_after(reading.profile->runs->pdata[0]);
    error = output_write(path, write_page, &reading);
    if (!error && picks_name)
        command_warn("wrote %s", path);
    return error;
}

// calltick html: one page that needs nothing else.
#include "command.h"
#include "html/blocks.h"
#include "trace/folder.h"
#include "view/comparison.h"
#include "view/output.h"
#include "view/progress.h"

#include <inttypes.h>
#include <unistd.h>

struct job {
    const struct reading *reading;
    const struct ct_diff *diff; // NULL unless it compares. Otherwise `reading` has the profile.
    bool omits_source;
};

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

static void write_view(struct page *page, const struct job *job, guint number,
                       const struct ct_profile *profile)
{
    blocks_write_view(page, number, profile);
    blocks_write_lines(page, number, profile, !job->omits_source);
}

static struct ct_error *write_profile(struct page *page, const struct job *job)
{
    const struct reading *reading = job->reading;
    g_autoptr(GArray) choices = blocks_choose_threads(reading->profile);
    blocks_write_summary(page, reading, choices);
    write_view(page, job, 0, reading->profile);

    g_auto(progress_t) progress = progress_start("writing threads", choices->len);
    for (guint i = 0; i < choices->len; i++) {
        SCOPED(ct_profile) *profile = NULL;
        struct ct_error *error =
            load_thread(reading, g_array_index(choices, struct thread_choice, i).id, &profile);
        if (error)
            return error;
        write_view(page, job, i + 1, profile);
        progress_advance(&progress, 1);
    }
    return blocks_write_timeline(page, reading->profile);
}

static struct ct_error *write_page(FILE *out, void *context)
{
    const struct job *job = context;
    __attribute__((cleanup(page_deinit))) struct page page;
    page_init(&page, &job->reading->screen, out);
    struct ct_error *error = NULL;
    if (job->diff) {
        blocks_write_diff_summary(&page, job->reading, job->diff);
        blocks_write_side(&page, job->diff, CT_NEW);
        blocks_write_side(&page, job->diff, CT_OLD);
        blocks_write_diff(&page, job->diff);
    } else {
        error = write_profile(&page, job);
    }
    if (!error)
        page_finish(&page);
    return error;
}

/** prog.4121.calltick gives prog.4121.html, here. */
static char *name_after(const struct ct_profile *profile, const char *suffix)
{
    const struct ct_run *run = profile->runs->pdata[0];
    g_autofree char *name = g_path_get_basename(run->path);
    if (g_str_has_suffix(name, CT_TRACE_SUFFIX))
        *strrchr(name, '.') = '\0';
    return g_strconcat(name, suffix, NULL);
}

struct ct_error *html_run(int argc, const char **argv, G_GNUC_UNUSED int *status)
{
    g_auto(reading_t) reading = { .has_no_table = true, .window_use = WINDOW_OF_PROFILE };
    SCOPED(ct_diff) *diff = NULL;
    g_autofree char *path = NULL;
    g_autofree char *old_exe = NULL;
    int compares = 0, omits_source = 0;
    const struct poptOption own[] = {
        { "output", 'o', POPT_ARG_STRING, (void *)&path, 0, "write here; - is standard output",
          "FILE" },
        { "no-source", 0, POPT_ARG_NONE, &omits_source, 0, "show lines without their text", NULL },
        { "diff", 0, POPT_ARG_NONE, &compares, 0, "compare OLD and NEW, as `calltick diff` does",
          NULL },
        { "old-exe", 0, POPT_ARG_STRING, (void *)&old_exe, 0, "as --exe, for OLD", "FILE" },
        POPT_TABLEEND,
    };
    struct ct_error *error = reading_parse(&reading, argc, argv, own);
    if (!error && old_exe && !compares)
        error = ct_fail(CT_FAULT_USAGE, "--old-exe needs --diff");
    if (!error && compares && (reading.from || reading.to))
        error = ct_fail(CT_FAULT_USAGE, "--from and --to do not apply to --diff");
    if (!error)
        error = compares ? comparison_load(&reading, old_exe, &diff) : reading_load(&reading);
    if (error)
        return error;

    bool picks_name = !path && isatty(STDOUT_FILENO);
    if (picks_name)
        path = diff ? name_after(diff->profiles[CT_NEW], ".diff.html")
                    : name_after(reading.profile, ".html");
    error = output_write(path, write_page, &(struct job){ &reading, diff, omits_source });
    if (!error && picks_name)
        command_warn("wrote %s", path);
    return error;
}

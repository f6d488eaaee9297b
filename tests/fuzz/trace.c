// libFuzzer target: any bytes give an error or a profile whose sums hold.
#include "profile/lines.h"
#include "profile/slow_calls.h"
#include "symbols/binary.h"
#include "trace/liveness.h"

#include <sys/mman.h>
#include <unistd.h>

// The input must not lead the fuzzer to this machine's files or processes.
struct ct_error *ct_binary_create(const struct ct_binary_request *request,
                                  G_GNUC_UNUSED struct ct_binary **out)
{
    return ct_fail(CT_FAULT_MISSING, "%s: not looked for", request->path);
}

void ct_binary_destroy(G_GNUC_UNUSED struct ct_binary *binary)
{
}

void ct_binary_define(G_GNUC_UNUSED struct ct_binary *binary,
                      G_GNUC_UNUSED const uint64_t *addresses, G_GNUC_UNUSED size_t count,
                      G_GNUC_UNUSED struct ct_definition *definitions)
{
    g_assert_not_reached();
}

void ct_binary_locate(G_GNUC_UNUSED struct ct_binary *binary,
                      G_GNUC_UNUSED const uint64_t *addresses, G_GNUC_UNUSED size_t count,
                      G_GNUC_UNUSED struct ct_frame *frames)
{
    g_assert_not_reached();
}

const char *ct_binary_import(G_GNUC_UNUSED struct ct_binary *binary, G_GNUC_UNUSED uint64_t address)
{
    g_assert_not_reached();
}

uint64_t ct_file_modified_unix_ns(G_GNUC_UNUSED const char *path)
{
    return 0;
}

const char *ct_binary_complaint(G_GNUC_UNUSED const struct ct_binary *binary)
{
    g_assert_not_reached();
}

bool ct_liveness_is_running(const struct ct_format_header *header, G_GNUC_UNUSED const char *path,
                            G_GNUC_UNUSED const struct stat *status)
{
    return header->process_id & 1;
}

uint64_t ct_liveness_ticks_now(const struct ct_format_header *header)
{
    return header->last_ticks + 1;
}

static void check_sums(const struct ct_profile *profile)
{
    g_autofree struct ct_edge *incoming = g_new0(struct ct_edge, profile->function_id_limit + 1);
    for (guint i = 0; i < profile->edges->len; i++) {
        const struct ct_edge *edge = &g_array_index(profile->edges, struct ct_edge, i);
        incoming[edge->callee->id].calls += edge->calls;
        incoming[edge->callee->id].total.ns += edge->total.ns;
    }
    uint64_t self_ns = 0;
    for (guint i = 0; i < profile->functions->len; i++) {
        const struct ct_function *function = profile->functions->pdata[i];
        self_ns += function->self.ns;
        g_assert_cmpuint(incoming[function->id].calls, ==, function->calls);
        g_assert_cmpuint(incoming[function->id].total.ns, ==, function->total.ns);
        g_assert_cmpuint(function->total.ns, <=, profile->total_ns);
        g_assert_true(!function->calls || function->extremes.longest_ns <= function->total.ns);
        g_assert_true(g_utf8_validate(function->name, -1, NULL));
    }
    g_assert_cmpuint(self_ns, ==, profile->total_ns);

    SCOPED(ct_lines) *lines = ct_lines_create(profile);
    uint64_t line_ns = lines->unplaced_ns;
    for (guint i = 0; i < lines->lines->len; i++)
        line_ns += ((const struct ct_line *)lines->lines->pdata[i])->self.ns;
    g_assert_cmpuint(line_ns, ==, lines->total_ns);
}

static void check_timeline(struct ct_profile *profile)
{
    SCOPED(ct_timeline) *timeline = NULL;
    const struct ct_timeline_query query = { .least_ns = profile->window.from_ns };
    ct_error_destroy(ct_timeline_create(profile, &query, &timeline));
    if (!timeline)
        return;
    uint32_t depth = 0;
    for (const struct ct_call *call; (call = ct_timeline_next(timeline));) {
        g_assert_cmpuint(call->depth, ==, call->has_ended ? --depth : depth++);
        g_assert_true(!call->has_ended || call->start_ns <= call->end_ns);
    }
    g_assert_cmpuint(depth, ==, 0);

    struct ct_longest_calls longest = { 0 };
    ct_error_destroy(ct_timeline_longest(profile, &query, 2, &longest));
    ct_longest_calls_deinit(&longest);
    ct_error_destroy(ct_timeline_measure_percentiles(profile));
    for (guint i = 0; i < profile->functions->len; i++) {
        const GPtrArray *slowest = ct_slow_calls_of(profile, profile->functions->pdata[i]);
        g_autoptr(GPtrArray) parts = NULL;
        if (slowest)
            ct_error_destroy(ct_slow_call_break_down(profile, slowest->pdata[0], &parts));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    int descriptor = memfd_create("trace", 0);
    g_assert_true(write(descriptor, bytes, size_bytes) == (ssize_t)size_bytes);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);

    const char *const traces[] = { path, NULL };
    const char *const outer[] = { "serve", "walk", NULL }, *const inner[] = { "d*", NULL };
    const struct ct_profile_request requests[] = {
        { traces, .allows_nameless = true, .wants_slow_calls = true },
        { traces, .window = { true, 330, 7000 }, .wants_slow_calls = true },
        { traces, .focus = outer, .hide = inner },
        { traces, .focus = inner },
        { traces, .hide = outer, .wants_slow_calls = true },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(requests); i++) {
        SCOPED(ct_profile) *profile = NULL;
        ct_error_destroy(ct_profile_create(&requests[i], &profile));
        if (!profile && i == 0)
            break;
        if (profile) {
            check_sums(profile);
            check_timeline(profile);
        }
    }
    close(descriptor);
    return 0;
}

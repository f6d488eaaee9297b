/* The part of calltick_compare.h that puts a comparison into words, or into JSON. */
#ifndef CALLTICK_COMPARE_PRINT_H
#define CALLTICK_COMPARE_PRINT_H

/** The length of the UTF-8 character at `text`, or 0 if there is none. */
CALLTICK_HELPER_ int calltick_character_bytes_(const unsigned char *text)
{
    int bytes = *text < 0x80 ? 1 : *text < 0xC2 ? 0 : *text < 0xE0 ? 2 : *text < 0xF0 ? 3 : 4;
    for (int i = 1; i < bytes; i++)
        if ((text[i] & 0xC0) != 0x80)
            return 0;
    return *text < 0xF5 ? bytes : 0;
}

/** Control characters never get out as they are. Returns the name's width; `out` may be NULL. */
CALLTICK_HELPER_ int calltick_print_name_(const char *name, int as_json, FILE *out)
{
    int width = 0;
    for (const unsigned char *at = (const unsigned char *)name; *at; width++) {
        int bytes = calltick_character_bytes_(at);
        int is_control = *at < ' ' || *at == 0x7F || (bytes == 2 && *at == 0xC2 && at[1] < 0xA0) ||
                         (!bytes && *at < 0xA0);
        if (out && as_json && bytes <= 1 && (!bytes || is_control || *at == '"' || *at == '\\'))
            fprintf(out, "\\u%04x", *at);
        else if (out && is_control && !as_json)
            fputc('?', out);
        else if (out)
            fwrite(at, 1, bytes ? (size_t)bytes : 1, out);
        at += bytes ? bytes : 1;
    }
    return width;
}

/** Prints `text` with the two names in place of "%1" and "%2". */
CALLTICK_HELPER_ void calltick_say_(const char *text, const char *one, const char *two, FILE *out)
{
    for (; *text; text++) {
        if (*text == '%' && (text[1] == '1' || text[1] == '2'))
            calltick_print_name_(*++text == '1' ? one : two, 0, out);
        else
            fputc(*text, out);
    }
}

/** For three significant digits. */
CALLTICK_HELPER_ int calltick_decimals_(double value)
{
    return value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
}

CALLTICK_HELPER_ void calltick_print_time_(double ns, FILE *out)
{
    static const char *const units[] = { "ns", "us", "ms", "s" };
    int unit = 0;
    for (; unit < 3 && ns >= 999.5; unit++)
        ns /= 1000;
    fprintf(out, "  %6.*f %-2s", calltick_decimals_(ns), ns, units[unit]);
}

CALLTICK_HELPER_ void calltick_print_table_(const struct calltick_comparison *comparison, FILE *out)
{
    int width = 0;
    for (int i = 0; i < comparison->count; i++) {
        int own = calltick_print_name_(comparison->results[i].name, 0, NULL);
        width = own > width ? own : width;
    }
    fprintf(out, "%*s  %9s  %9s  %8s  %s\n", width, "", "wall/call", "CPU/call", "ratio",
            "99% interval");
    for (int i = 0; i < comparison->count; i++) {
        const struct calltick_result *result = &comparison->results[i];
        fprintf(out, "%*s", width - calltick_print_name_(result->name, 0, out), "");
        calltick_print_time_(result->wall_ns, out);
        if (comparison->has_cpu_time)
            calltick_print_time_(result->cpu_ns, out);
        else
            fprintf(out, "  %9s", "-");
        if (result->verdict == CALLTICK_NO_RATIO)
            fprintf(out, "  %8s\n", "-");
        else if (i == 0)
            fprintf(out, "  %8d\n", 1);
        else
            fprintf(out, "  %8.4g  %.4g to %.4g\n", result->ratio, result->ratio_low,
                    result->ratio_high);
    }
}

CALLTICK_HELPER_ void calltick_print_verdict_(const struct calltick_result *first,
                                              const struct calltick_result *result, FILE *out)
{
    if (result->verdict == CALLTICK_SAME) {
        calltick_say_("no measurable difference between %1 and %2\n", first->name, result->name,
                      out);
    } else if (result->verdict != CALLTICK_NO_RATIO) {
        int wins = result->verdict == CALLTICK_FASTER;
        double factor = wins ? 1 / result->ratio : result->ratio;
        calltick_say_("%1 is ", wins ? result->name : first->name, NULL, out);
        fprintf(out, "%.*f", factor < 1.2 ? 2 : factor < 20 ? 1 : 0, factor);
        calltick_say_(" times faster than %1\n", wins ? first->name : result->name, NULL, out);
    }
}

/** A table, a verdict on each variant against the first, and any warnings. */
CALLTICK_HELPER_ void calltick_print(const struct calltick_comparison *comparison, FILE *out)
{
    calltick_print_table_(comparison, out);
    fputc('\n', out);
    for (int i = 1; i < comparison->count; i++)
        calltick_print_verdict_(&comparison->results[0], &comparison->results[i], out);
    for (int i = 0; i < comparison->count; i++) {
        const struct calltick_result *result = &comparison->results[i];
        if (result->takes_no_time)
            calltick_say_("warning: %1 takes no time, so it was probably optimised away; give its "
                          "result to calltick_keep, and repeat tiny work in a loop\n",
                          result->name, NULL, out);
        if (result->is_instrumented)
            calltick_say_("warning: %1 is instrumented, so its time includes the profiler's; "
                          "build without calltick's flag\n",
                          result->name, NULL, out);
    }
#ifndef __OPTIMIZE__
    fputs("warning: this file was compiled without optimisation; try -O2\n", out);
#endif
}

/** With a decimal point, whatever the locale. */
CALLTICK_HELPER_ void calltick_print_field_(const char *key, double value, int is_known, FILE *out)
{
    char text[48] = "null";
    if (is_known)
        snprintf(text, sizeof text, "%.10g", value);
    size_t whole = strspn(text, "nul0123456789e+-");
    const char *fraction = text + whole + strcspn(text + whole, "0123456789");
    fprintf(out, ", \"%s\": %.*s%s%s", key, (int)whole, text, *fraction ? "." : "", fraction);
}

/** One object on one line. */
CALLTICK_HELPER_ void calltick_print_json(const struct calltick_comparison *comparison, FILE *out)
{
    static const char *const verdicts[] = { "\"same\"", "\"faster\"", "\"slower\"", "null" };
    fprintf(out, "{\"clock\": \"%s\", \"rounds\": %d", comparison->watch.clock, comparison->rounds);
    calltick_print_field_("resolution_ns", comparison->watch.resolution_ns, 1, out);
    calltick_print_field_("loop_ns", comparison->loop_ns, 1, out);
    fputs(", \"variants\": [", out);
    for (int i = 0; i < comparison->count; i++) {
        const struct calltick_result *result = &comparison->results[i];
        int has_ratio = result->verdict != CALLTICK_NO_RATIO;
        fputs(i ? ", {\"name\": \"" : "{\"name\": \"", out);
        calltick_print_name_(result->name, 1, out);
        fprintf(out, "\", \"calls\": %.0f", result->calls);
        calltick_print_field_("wall_ns", result->wall_ns, 1, out);
        calltick_print_field_("cpu_ns", result->cpu_ns, comparison->has_cpu_time, out);
        calltick_print_field_("ratio", result->ratio, has_ratio, out);
        calltick_print_field_("ratio_low", result->ratio_low, has_ratio, out);
        calltick_print_field_("ratio_high", result->ratio_high, has_ratio, out);
        fprintf(out, ", \"verdict\": %s, \"optimised_away\": %s, \"instrumented\": %s}",
                verdicts[result->verdict], result->takes_no_time ? "true" : "false",
                result->is_instrumented ? "true" : "false");
    }
    fputs("]}\n", out);
}

#endif

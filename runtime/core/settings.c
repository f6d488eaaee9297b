// The CALLTICK_ variables that mean the same on every port.
#include "core/process.h"

enum {
    DEFAULT_PATH_BUDGET = 384 * 1024,
    LEAST_PATH_BUDGET = 16,
    MOST_PATH_BUDGET = 16 * 1024 * 1024,
};

/** 0 if the text is not a number up to `most`. */
static uint32_t parse_count(const char *text, uint32_t most)
{
    uint64_t value = 0;
    for (; *text >= '0' && *text <= '9' && value <= most; text++)
        value = value * 10 + (uint64_t)(*text - '0');
    return *text || value > most ? 0 : (uint32_t)value;
}

static bool is_set(const char *value)
{
    return value && *value;
}

CT_LOCAL void ct_settings_read(const char *(*variable)(const char *name))
{
    struct ct_settings *settings = &ct_process->settings;
    *settings = (struct ct_settings){ CT_TIMING_AUTO, DEFAULT_PATH_BUDGET, false };

    const char *value = variable("CALLTICK_TIMING");
    if (is_set(value) && ct_same_text(value, "exact"))
        settings->timing = CT_TIMING_EXACT;
    else if (is_set(value) && !ct_same_text(value, "auto"))
        ct_port_warn("CALLTICK_TIMING must be auto or exact; using auto");

    value = variable("CALLTICK_PAUSED");
    if (is_set(value) && ct_same_text(value, "1"))
        settings->paused = true;
    else if (is_set(value) && !ct_same_text(value, "0"))
        ct_port_warn("CALLTICK_PAUSED must be 0 or 1; using 0");

    value = variable("CALLTICK_PATHS");
    uint32_t budget = is_set(value) ? parse_count(value, MOST_PATH_BUDGET) : DEFAULT_PATH_BUDGET;
    if (budget >= LEAST_PATH_BUDGET)
        settings->path_budget = budget;
    else
        ct_port_warn("CALLTICK_PATHS must be a number from 16 to 16777216; using the default");
}

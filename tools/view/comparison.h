// Which traces a command compares, from its operands and options.
#ifndef CT_COMPARISON_H
#define CT_COMPARISON_H

#include "profile/diff.h"
#include "view/reading.h"

/**
 * The operands of `reading` are OLD NEW; or OLD, against the newest trace here; or nothing, for the
 * two newest runs of one program. `old_exe` may be NULL. Prints the profiles' warnings.
 */
struct ct_error *comparison_load(const struct reading *reading, const char *old_exe,
                                 struct ct_diff **diff);

#endif

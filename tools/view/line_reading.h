// What `lines` and `annotate` share.
#ifndef CT_LINE_READING_H
#define CT_LINE_READING_H

#include "profile/lines.h"
#include "view/reading.h"

/** Loads the reading and its lines. If there are none, the error says how to get some. */
struct ct_error *line_reading_load(struct reading *reading, struct ct_lines **out);

#endif

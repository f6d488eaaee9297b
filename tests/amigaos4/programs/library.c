// For a link library or a shared object. The latter's own constructor runs before the runtime's,
// and its destructor after.
#include "standin.h"

static void inner(void)
{
    standin_work(1000);
}

void library_call(void)
{
    inner();
    inner();
}

#ifdef STRUCTORS
static void tidy(void)
{
}

__attribute__((constructor)) static void library_open(void)
{
    tidy();
}

__attribute__((destructor)) static void library_close(void)
{
    tidy();
}
#endif

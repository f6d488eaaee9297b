// Regions under exceptions, and in templates.
#include "scenario.h"

#include <calltick.h>

static volatile int many = 1000;

COUNTED void thrower()
{
    CALLTICK_SCOPE("throwing");
    throw 1;
}

COUNTED void passer()
{
    thrower();
    KEEP(0);
}

COUNTED void exceptions()
{
    CALLTICK_BEGIN("around try");
    for (int i = 0; i < many; i++) {
        try {
            CALLTICK_SCOPE("trying");
            passer();
        } catch (int) {
            KEEP(0);
        }
        CALLTICK_SCOPE("afterwards");
    }
    CALLTICK_END("around try");
}

template <int N> __attribute__((no_instrument_function)) inline void generic(const char *name)
{
    CALLTICK_SCOPE("generic");
    CALLTICK_SCOPE(name);
}

COUNTED void templates()
{
    generic<1>("one");
    generic<1>("two");
    generic<2>("two");
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    MODE(exceptions)
    MODE(templates)
    return 0;
}

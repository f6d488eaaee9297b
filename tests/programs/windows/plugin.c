// A DLL with one function, whose name the build gives as NAME.
#include "../scenario.h"

COUNTED void NAME(int calls)
{
    while (calls--)
        leaf();
}

void plugin_run(int calls);

void plugin_run(int calls)
{
    NAME(calls);
}

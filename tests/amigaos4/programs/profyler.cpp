// The cases that Profyler's users test in C++: methods, an exception, a global object.
#include "profyle.h"
#include "standin.h"

struct Gadget {
    Gadget()
    {
        standin_work(1000);
    }
    ~Gadget()
    {
        standin_work(2000);
    }
    void fail(int code)
    {
        standin_work(3000);
        throw code;
    }
    void press()
    {
        fail(1);
    }
};

static Gadget gadget;

int main()
{
    try {
        gadget.press();
    } catch (int) {
        PROFILE_OFF;
        standin_sleep(50000);
        PROFILE_ON;
    }
}

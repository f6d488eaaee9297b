#include "spin.h"

#include <sstream>

namespace shapes
{
template <typename Number> struct Grid {
    void relax()
    {
        SPIN(300000); // line: relax
    }
};
} // namespace shapes

int main()
{
    for (double end = cpu_ms() + 150; cpu_ms() < end;) {
        shapes::Grid<int>().relax();
        shapes::Grid<float>().relax();
    }
    std::ostringstream text;
    for (double end = cpu_ms() + 50; cpu_ms() < end;)
        for (int i = 0; i < 1000; i++)
            text << 0.1 * i; // line: stream
}

#include "spin.h"

namespace shapes {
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
}

#include <calltick_compare.h>

#define SIZE 512

static int grid[SIZE][SIZE];

static void by_columns(void)
{
    int sum = 0;
    for (int column = 0; column < SIZE; column++)
        for (int row = 0; row < SIZE; row++)
            sum += grid[row][column];
    calltick_keep(sum);
}

static void by_rows(void)
{
    int sum = 0;
    for (int row = 0; row < SIZE; row++)
        for (int column = 0; column < SIZE; column++)
            sum += grid[row][column];
    calltick_keep(sum);
}

int main(void)
{
    for (int i = 0; i < SIZE * SIZE; i++)
        grid[i / SIZE][i % SIZE] = i % 7;
    return CALLTICK_COMPARE(by_columns, by_rows);
}

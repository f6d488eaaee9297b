// Arithmetic: a sieve, and a small Mandelbrot set.
function countPrimes(limit) {
    var composite = [], count = 0, i, j;
    for (i = 0; i <= limit; i++)
        composite[i] = false;
    for (i = 2; i <= limit; i++) {
        if (composite[i])
            continue;
        count++;
        for (j = i * i; j <= limit; j += i)
            composite[j] = true;
    }
    return count;
}

function escapeTime(cx, cy) {
    var x = 0, y = 0, steps = 0;
    for (; steps < 50 && x * x + y * y < 4; steps++) {
        var next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
    }
    return steps;
}

var sum = 0;
for (var round = 0; round < SCALE; round++) {
    sum += countPrimes(10000);
    for (var point = 0; point < 400; point++)
        sum += escapeTime(point % 20 / 8 - 2, Math.floor(point / 20) / 10 - 1);
}
print(sum);

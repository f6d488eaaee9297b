// Function calls: recursion, closures and callbacks.
function fib(n) {
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

function adder(step) {
    return function (value) {
        return value + step;
    };
}

function larger(a, b) {
    return a > b ? a : b;
}

var sum = 0;
for (var round = 0; round < SCALE; round++) {
    var values = [];
    for (var i = 0; i < 1000; i++)
        values.push(i);
    sum += fib(18) + values.map(adder(round)).reduce(larger);
}
print(sum);

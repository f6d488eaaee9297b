// Text: joining, splitting, regular expressions, sorting and JSON.
function word(seed) {
    return (seed * 2654435761 % 1000003).toString(36);
}

var sum = 0;
for (var round = 0; round < SCALE; round++) {
    var words = [];
    for (var i = 0; i < 300; i++)
        words.push(word(i % 200 + round));
    var text = words.join(" ").replace(/([a-f])(\d)/g, "$2$1").toUpperCase();
    var counts = {};
    text.split(/\s+/).forEach(function (each) {
        counts[each] = (counts[each] || 0) + 1;
    });
    sum += Object.keys(JSON.parse(JSON.stringify(counts))).sort().length;
}
print(sum);

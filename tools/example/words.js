// Makes up a text, counts its words and ranks them.
function makeText(length) {
    var words = [];
    for (var i = 1; i <= length; i++)
        words.push(Math.floor(5000 / (1 + i * 7919 % 997)).toString(36));
    return words.join(" ");
}

function rankWords(text) {
    var counts = {};
    text.split(" ").forEach(function (word) {
        counts[word] = (counts[word] || 0) + 1;
    });
    return Object.keys(counts).sort(function (a, b) {
        return counts[b] - counts[a];
    });
}

var ranked = rankWords(makeText(200000 * SCALE));
print(ranked.length + " different words; the commonest is '" + ranked[0] + "'");

// Objects: allocation, properties, prototypes and garbage.
function Node(key) {
    this.key = key;
    this.left = null;
    this.right = null;
}

Node.prototype.insert = function (key) {
    var side = key < this.key ? "left" : "right";
    if (this[side])
        this[side].insert(key);
    else
        this[side] = new Node(key);
};

Node.prototype.size = function () {
    return 1 + (this.left ? this.left.size() : 0) + (this.right ? this.right.size() : 0);
};

var sum = 0;
for (var round = 0; round < SCALE; round++) {
    var root = new Node(5000);
    for (var i = 0; i < 400; i++)
        root.insert((i * 7919 + round) % 10007);
    sum += root.size();
}
print(sum);

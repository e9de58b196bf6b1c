import tree.leaf

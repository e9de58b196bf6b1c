import tree.node

import ring.b

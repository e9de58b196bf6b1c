import ring.a

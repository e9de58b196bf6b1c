def later():
    import ring.a

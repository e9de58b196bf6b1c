def describe():
    from shop import cart

from shop import cart


def render(saved_cart):
    return f"Total: {cart.total(saved_cart) / 100:.2f}"

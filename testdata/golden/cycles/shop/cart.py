from shop import money, pricing

import yaml

from shop import pricing


def total(saved_cart):
    return sum(pricing.with_tax(item["cents"]) for item in yaml.safe_load(saved_cart))

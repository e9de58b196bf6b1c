"""A small shop whose `tax.py` moves, for the tests of moved files."""

from support.repository import code
from support.workspace import build_file, rule

TAX = {"shop/tax.py": code("tax"), "shop/cart.py": "import shop.tax\n"}

MONEY = {"money/BUILD": build_file(rule("coin")), "money/coin.py": code("coin")}


def shop(*others, **attrs):
    return TAX | {"shop/BUILD": build_file(rule("cart", ":tax"), rule("tax", **attrs), *others)}


def move_tax(repository, new="money/tax.py"):
    module = new.removesuffix(".py").replace("/", ".")
    return repository.move("shop/tax.py", new).write({"shop/cart.py": f"import {module}\n"})


def with_data(code_of_data, *others, before=""):
    files = shop(*others, data=["DATA"]) | MONEY
    files["shop/BUILD"] = before + files["shop/BUILD"].replace('["DATA"]', code_of_data)
    return files | {"shop/p.txt": "p\n", "shop/td/q.txt": "q\n"}

import pytest
from support.workspace import build_file, rule


@pytest.fixture
def shop(workspace):
    """In step. `cart` depends on `pricing`, on line 8 of the BUILD file."""
    return workspace.write(
        {
            "shop/BUILD": build_file(rule("cart", ":pricing"), rule("pricing"), rule("stock")),
            "shop/cart.py": "import shop.pricing\n",
            "shop/pricing.py": "",
            "shop/stock.py": "",
            "bank/BUILD": build_file(rule("tax"), rule("rates")),
            "bank/tax.py": "",
            "bank/rates.py": "",
        }
    )

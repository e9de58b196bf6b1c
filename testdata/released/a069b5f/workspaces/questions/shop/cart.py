# buildgen: dep //base:csv
import importlib
from typing import TYPE_CHECKING

import base.rates

try:
    import yaml
except ImportError:
    yaml = None

if TYPE_CHECKING:
    import base.types

ledger = importlib.import_module("base.ledger")


def total():
    import base.ledger

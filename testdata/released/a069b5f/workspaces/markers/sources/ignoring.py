import base.clock  # buildgen: ignore
import base.money
from nowhere import (
    thing,  # buildgen: ignore
)

from ..motors import servo
from . import grid

from feed import batch
from tools import harness

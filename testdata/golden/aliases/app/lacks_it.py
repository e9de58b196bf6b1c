from lib.units import METRE

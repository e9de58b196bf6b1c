from lib import units

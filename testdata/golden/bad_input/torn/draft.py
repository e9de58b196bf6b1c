from core import clock

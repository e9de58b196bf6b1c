import sys

import config

if sys.platform != "win32":
    import epoll

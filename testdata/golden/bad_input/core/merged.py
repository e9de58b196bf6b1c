<<<<<<< HEAD
import time
=======
import datetime
>>>>>>> timers

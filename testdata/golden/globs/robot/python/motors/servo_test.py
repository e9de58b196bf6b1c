from robot.python.motors import servo

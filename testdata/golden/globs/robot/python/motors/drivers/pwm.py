from robot.python.motors.vendor import chip

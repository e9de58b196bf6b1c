from robot.python.motors.drivers import pwm

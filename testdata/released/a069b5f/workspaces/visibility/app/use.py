import auto.new
import closed.use
import inherit.new
import listed.new
import minimal.new
import widened.use

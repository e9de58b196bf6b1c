import fastmath
import injected

import loop
import signals

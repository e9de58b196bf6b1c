import plots
import tables

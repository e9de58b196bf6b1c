import charts
import fonts
import tables

import people.back
import people.lazy

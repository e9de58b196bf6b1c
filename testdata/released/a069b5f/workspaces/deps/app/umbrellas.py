import base.left
import base.right

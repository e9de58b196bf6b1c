import base.fake
import base.hidden
import base.unowned
import nowhere

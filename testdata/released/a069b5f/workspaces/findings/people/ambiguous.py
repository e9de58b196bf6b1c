import base.twice

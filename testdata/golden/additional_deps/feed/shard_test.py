from feed import shard

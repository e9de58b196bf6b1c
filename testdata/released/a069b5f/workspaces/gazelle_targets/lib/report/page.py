import units.metric

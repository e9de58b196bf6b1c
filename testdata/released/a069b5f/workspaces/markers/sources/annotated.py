# gazelle:ignore base.clock,nowhere
# gazelle:include_dep //base:csv,//base:json
import base.clock
import nowhere

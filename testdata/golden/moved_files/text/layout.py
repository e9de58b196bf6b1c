from lines import wrap

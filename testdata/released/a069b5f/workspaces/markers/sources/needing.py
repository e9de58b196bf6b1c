# buildgen: dep //base:csv, //base:json
VALUE = 1  # buildgen: dep //base:clock

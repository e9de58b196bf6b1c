import crowded.new

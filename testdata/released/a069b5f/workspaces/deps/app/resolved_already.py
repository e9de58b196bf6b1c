import markup

exports_files(["requirements.txt"])

scoresheet_subfolders()

include(GoogleTest)
scoresheet_subfolders()

scoresheet_library(. tools_client tools_formats)

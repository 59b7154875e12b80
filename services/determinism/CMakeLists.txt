scoresheet_library(. services_matches engine_script)

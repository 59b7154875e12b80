scoresheet_library(. services_matches)

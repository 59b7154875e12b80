scoresheet_library(. services_matches services_support)

scoresheet_library(. services_store)

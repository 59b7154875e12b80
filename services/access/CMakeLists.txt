scoresheet_library(. services_matches services_people PkgConfig::jwt)

scoresheet_library(. services_matches PkgConfig::jwt)

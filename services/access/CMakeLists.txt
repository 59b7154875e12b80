scoresheet_library(. services_matches PkgConfig::jose)

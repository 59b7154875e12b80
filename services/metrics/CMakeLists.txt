scoresheet_library(. PkgConfig::prometheus)

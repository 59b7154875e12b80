scoresheet_library(. services_base services_store PkgConfig::icu)

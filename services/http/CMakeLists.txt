scoresheet_library(. services_api services_console services_rpc PkgConfig::microhttpd)

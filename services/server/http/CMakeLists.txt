scoresheet_library(. services_server services_server_console PkgConfig::microhttpd)

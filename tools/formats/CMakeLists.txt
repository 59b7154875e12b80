scoresheet_library(. engine_games_chess proto_api absl::time PkgConfig::archive ZLIB::ZLIB)

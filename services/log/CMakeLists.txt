scoresheet_library(. services_matches engine_games_chess)

scoresheet_library(. engine_games engine_script)

scoresheet_test(. engine_games_log_only)

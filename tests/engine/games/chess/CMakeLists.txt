scoresheet_test(. engine_games_chess)

# A game is the folder NAME, which defines scoresheet::NAME::Register, and any messages in
# proto/scoresheet/NAME. Its line below is all that the rest of the tree knows of it.
function(scoresheet_game name)
  if(EXISTS ${PROJECT_SOURCE_DIR}/proto/scoresheet/${name})
    set(messages proto_${name})
    scoresheet_protos(${messages} FILES scoresheet/${name}/v*/*.proto)
  endif()
  scoresheet_library(${name} engine_core ${messages})
  set(games ${games} ${name} PARENT_SCOPE)
endfunction()

scoresheet_game(chess)

scoresheet_game(constructs)

scoresheet_game(log_only)

scoresheet_game(relics)

scoresheet_game(runes)

foreach(game IN LISTS games)
  string(APPEND declarations "namespace ${game} { void Register(Registry& registry); }\n")
  string(APPEND calls "  ${game}::Register(registry);\n")
endforeach()
configure_file(builtin.cc.in builtin.cc)
list(TRANSFORM games PREPEND engine_games_)
add_library(engine_games STATIC builtin.cc)
target_link_libraries(engine_games PUBLIC engine_core ${games})

scoresheet_library(. engine_core Threads::Threads)

scoresheet_library(. services_summaries engine_script)

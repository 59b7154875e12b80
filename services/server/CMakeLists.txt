scoresheet_library(. services_admin services_audit services_replay)

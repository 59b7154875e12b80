scoresheet_library(. services_admin services_audit services_challenges services_replay
  services_webhooks OpenSSL::SSL PkgConfig::gnutls)

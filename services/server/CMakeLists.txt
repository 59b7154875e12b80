scoresheet_library(. services_admin services_audit services_challenges services_replay OpenSSL::SSL
  PkgConfig::gnutls)

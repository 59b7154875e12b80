scoresheet_library(. services_store absl::flat_hash_map OpenSSL::Crypto RocksDB::rocksdb-shared)

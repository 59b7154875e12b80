#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "services/store/committer.h"
#include "services/store/rocksdb/database.h"
#include "services/store/rocksdb/reader.h"
#include "services/store/store.h"

namespace scoresheet::rocks {

// The tips of recently written matches, in two generations, of which the older is dropped whole.
// Not an LruCache, which could evict a tip in mid-batch, before its changes are on disk.
class TipCache {
 public:
  // Null if it is not here. A pointer is good until the next call.
  Tip* Find(const std::string& id);
  Tip* Add(const std::string& id, Tip tip);

  // Counts a tip's growth towards the bound.
  void Charge(size_t bytes) { recent_bytes_ += bytes; }

  // The only call that evicts.
  void Trim();

 private:
  absl::flat_hash_map<std::string, Tip> recent_;
  absl::flat_hash_map<std::string, Tip> older_;
  size_t recent_bytes_ = 0;
};

// Turns groups of transactions into synced batches. One thread uses it.
class Writer {
 public:
  explicit Writer(Database& database) : database_(database) {}

  absl::Status Write(std::span<PendingCommit> group);

 private:
  class Batch;

  absl::Status TryWrite(std::span<PendingCommit> group);
  absl::Status LoadCounters();

  Database& database_;

  // Cached from the database, and reloaded after a failed write.
  bool loaded_ = false;
  Ordinal last_match_ = 0;
  uint64_t last_feed_group_ = 0;
  TipCache tips_;
};

}  // namespace scoresheet::rocks

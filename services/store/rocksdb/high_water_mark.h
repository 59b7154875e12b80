// The WAL alone cannot tell a write that never came from one that was synced and then damaged or
// deleted. So after each sync, its sequence number goes into a file beside the WAL.
//
// That file is never synced, which would double the cost of a commit. It is exact after the process
// dies, and after a power cut it may be too low, which is safe.

#pragma once

#include <rocksdb/env.h>

#include <cstdint>
#include <memory>
#include <string>

namespace scoresheet::rocks {

class HighWaterMark {
 public:
  HighWaterMark(rocksdb::Env& env, const std::string& folder)
      : env_(env), path_(folder + "/ACKNOWLEDGED") {}

  const std::string& path() const { return path_; }

  // The database must reach this sequence number. It is 0 if nothing is known.
  uint64_t Read() const;

  // A failure leaves the mark too low, so none is reported.
  void Raise(uint64_t sequence);

  // For a clean stop, after which the WAL holds nothing.
  void Remove();

 private:
  rocksdb::Env& env_;
  const std::string path_;
  std::unique_ptr<rocksdb::RandomRWFile> file_;  // Made by the first write.
};

}  // namespace scoresheet::rocks

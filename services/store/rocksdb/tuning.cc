#include "services/store/rocksdb/tuning.h"

#include <rocksdb/cache.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/listener.h>
#include <rocksdb/merge_operator.h>
#include <rocksdb/table.h>

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "engine/core/limits.h"
#include "services/store/block_codec.h"

namespace scoresheet::rocks {
namespace {

using limits::kKiB;
using limits::kMiB;

// Lets an append write only its own events. The parts become one block when read or compacted.
class BlockJoiner : public rocksdb::MergeOperator {
 public:
  const char* Name() const override { return "scoresheet.BlockJoiner"; }

  bool FullMergeV2(const MergeOperationInput& in, MergeOperationOutput* out) const override {
    out->new_value = Join(in.existing_value, in.operand_list);
    return true;
  }

  bool PartialMergeMulti(const rocksdb::Slice& /*key*/, const std::deque<rocksdb::Slice>& operands,
                         std::string* joined, rocksdb::Logger* /*logger*/) const override {
    *joined = Join(nullptr, operands);
    return true;
  }

 private:
  template <typename Slices>
  static std::string Join(const rocksdb::Slice* first, const Slices& others) {
    std::vector<std::string_view> parts;
    parts.reserve(others.size() + 1);
    if (first != nullptr) parts.push_back(first->ToStringView());
    for (const rocksdb::Slice& part : others) parts.push_back(part.ToStringView());
    if (std::optional<std::string> joined = JoinBlocks(parts)) return *std::move(joined);

    // To fail would stop compaction, and so every match's writes. Keep the evidence instead, behind
    // a byte that starts no protobuf message, for this match's readers to report.
    std::string evidence(1, '\0');
    for (const std::string_view part : parts) evidence.append(part);
    return evidence;
  }
};

// Database::Recover does this job, for every kind of failure.
class NoAutoRecovery : public rocksdb::EventListener {
 public:
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*error*/,
                            bool* auto_recovery) override {
    *auto_recovery = false;
  }
};

rocksdb::BlockBasedTableOptions TableOptions() {
  rocksdb::BlockBasedTableOptions table;
  table.block_size = 16 * kKiB;
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(/*bits_per_key=*/10));
  // Indexes and filters share the cache, so that memory does not grow with the store.
  table.block_cache = rocksdb::NewLRUCache(64 * kMiB, /*num_shard_bits=*/3);
  table.cache_index_and_filter_blocks = true;
  table.pin_l0_filter_and_index_blocks_in_cache = true;
  return table;
}

}  // namespace

rocksdb::Options TunedOptions() {
  rocksdb::Options options;
  options.merge_operator = std::make_shared<BlockJoiner>();
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(TableOptions()));

  // A torn tail is cut off beforehand; see log_tail.h.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kAbsoluteConsistency;
  options.listeners.push_back(std::make_shared<NoAutoRecovery>());
  options.max_bgerror_resume_count = 0;

  options.write_buffer_size = 32 * kMiB;
  options.max_write_buffer_number = 3;
  options.memtable_whole_key_filtering = true;
  options.memtable_prefix_bloom_size_ratio = 0.02;
  options.allow_concurrent_memtable_write = false;  // There is one writer.
  options.max_open_files = 256;

  options.level_compaction_dynamic_level_bytes = true;
  options.compression = rocksdb::kLZ4Compression;
  options.bottommost_compression = rocksdb::kZSTD;

  options.info_log_level = rocksdb::WARN_LEVEL;
  options.max_log_file_size = kMiB;
  options.keep_log_file_num = 2;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  // The manifest holds the first and last key of every file that it ever listed. Starting a new one
  // at each flush is the only way to be rid of an erased key without closing the database.
  options.max_manifest_file_size = 1;
  return options;
}

}  // namespace scoresheet::rocks

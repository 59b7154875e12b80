#include "services/store/rocksdb/tuning.h"

#include <rocksdb/cache.h>
#include <rocksdb/env.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/listener.h>
#include <rocksdb/slice_transform.h>
#include <rocksdb/sst_file_manager.h>
#include <rocksdb/table.h>
#include <spdlog/spdlog.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <memory>

#include "engine/core/limits.h"
#include "services/store/rocksdb/merge_operator.h"

namespace scoresheet::rocks {
namespace {

using limits::kKiB;
using limits::kMiB;

// Database::Recover does this job, for every kind of failure.
class NoAutoRecovery : public rocksdb::EventListener {
 public:
  void OnErrorRecoveryBegin(rocksdb::BackgroundErrorReason /*reason*/, rocksdb::Status /*error*/,
                            bool* auto_recovery) override {
    *auto_recovery = false;
  }
};

// RocksDB's own logger fails an assertion, which Debian's build keeps, once the disk is full.
class Logger : public rocksdb::Logger {
 public:
  Logger() : rocksdb::Logger(rocksdb::WARN_LEVEL) {}

  using rocksdb::Logger::Logv;
  void LogHeader(const char* /*format*/, va_list /*arguments*/) override {}
  void Logv(const char* format, va_list arguments) override {
    std::array<char, kKiB> line{};
    std::vsnprintf(line.data(), line.size(), format, arguments);
    spdlog::debug("RocksDB: {}", line.data());
  }
};

rocksdb::BlockBasedTableOptions TableOptions() {
  rocksdb::BlockBasedTableOptions table;
  table.block_size = 16 * kKiB;
  table.data_block_index_type = rocksdb::BlockBasedTableOptions::kDataBlockBinaryAndHash;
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
  options.merge_operator = NewBlockMergeOperator();
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(TableOptions()));

  // A torn tail is cut off beforehand; see wal_tail.h.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kAbsoluteConsistency;
  options.listeners.push_back(std::make_shared<NoAutoRecovery>());
  options.max_bgerror_resume_count = 0;

  options.write_buffer_size = 32 * kMiB;
  options.max_write_buffer_number = 3;
  options.memtable_whole_key_filtering = true;
  options.memtable_prefix_bloom_size_ratio = 0.02;
  options.allow_concurrent_memtable_write = false;  // There is one writer.
  // Most kinds of key are written in rising order, so each insert starts from the last of its kind.
  options.memtable_insert_with_hint_prefix_extractor.reset(rocksdb::NewCappedPrefixTransform(1));
  options.max_open_files = 256;

  options.level_compaction_dynamic_level_bytes = true;
  // Most of a log is hashes. Zstandard saves a twentieth more, for four times a compaction's work.
  options.compression = rocksdb::kLZ4Compression;

  options.info_log = std::make_shared<Logger>();
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  // The manifest holds the first and last key of every file that it ever listed. Starting a new one
  // at each flush is the only way to remove an erased key without closing the database.
  options.max_manifest_file_size = 1;
  return options;
}

void GiveWayToCommits(rocksdb::Options& options) {
  options.bytes_per_sync = 256 * kKiB;
  // A disk that discards a large file at once holds up a sync for tens of milliseconds.
  options.sst_file_manager.reset(rocksdb::NewSstFileManager(
      options.env, options.info_log, /*trash_dir=*/"", /*rate_bytes_per_sec=*/256 * kMiB,
      /*delete_existing_trash=*/true, /*status=*/nullptr, /*max_trash_db_ratio=*/1,
      /*bytes_max_delete_chunk=*/kMiB));
}

}  // namespace scoresheet::rocks

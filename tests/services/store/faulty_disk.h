#pragma once

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "engine/core/mutex.h"

namespace scoresheet::test {

// The real disk, except that a test can hold up its syncs or make them fail.
class FaultyDisk {
 public:
  rocksdb::Env* env() const { return env_.get(); }

  // Every later sync returns this.
  void SetOutcome(const rocksdb::IOStatus& outcome) {
    const MutexLock lock(mutex_);
    outcome_ = outcome;
  }

  void HoldSyncs(bool hold) {
    const MutexLock lock(mutex_);
    holding_ = hold;
    changed_.notify_all();
  }

  // False on a timeout.
  bool AwaitHeldSync() {
    MutexLock lock(mutex_);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
    while (waiting_ == 0) {
      if (!lock.WaitUntil(changed_, deadline)) break;
    }
    return waiting_ > 0;
  }

  int syncs() {
    const MutexLock lock(mutex_);
    return syncs_;
  }

  // Set these before the store opens. Each is called on the thread that uses the disk.
  std::function<void()> before_table_read = [] {};
  std::function<void(const std::string& path)> before_looking_for = [](const std::string&) {};

 private:
  class Table : public rocksdb::FSRandomAccessFileOwnerWrapper {
   public:
    Table(std::unique_ptr<FSRandomAccessFile> file, FaultyDisk& disk)
        : FSRandomAccessFileOwnerWrapper(std::move(file)), disk_(disk) {}

    rocksdb::IOStatus Read(uint64_t offset, size_t size, const rocksdb::IOOptions& options,
                           rocksdb::Slice* read, char* buffer,
                           rocksdb::IODebugContext* debug) const override {
      disk_.before_table_read();
      return target()->Read(offset, size, options, read, buffer, debug);
    }

   private:
    FaultyDisk& disk_;
  };

  class File : public rocksdb::FSWritableFileOwnerWrapper {
   public:
    File(std::unique_ptr<FSWritableFile> file, FaultyDisk& disk)
        : FSWritableFileOwnerWrapper(std::move(file)), disk_(disk) {}

    rocksdb::IOStatus Sync(const rocksdb::IOOptions& options,
                           rocksdb::IODebugContext* debug) override {
      const rocksdb::IOStatus outcome = disk_.BeforeSync();
      return outcome.ok() ? target()->Sync(options, debug) : outcome;
    }

   private:
    FaultyDisk& disk_;
  };

  class Files : public rocksdb::FileSystemWrapper {
   public:
    explicit Files(FaultyDisk& disk) : FileSystemWrapper(FileSystem::Default()), disk_(disk) {}

    const char* Name() const override { return "FaultyDisk"; }

    rocksdb::IOStatus NewWritableFile(const std::string& name, const rocksdb::FileOptions& options,
                                      std::unique_ptr<rocksdb::FSWritableFile>* file,
                                      rocksdb::IODebugContext* debug) override {
      rocksdb::IOStatus status = target()->NewWritableFile(name, options, file, debug);
      if (status.ok()) *file = std::make_unique<File>(std::move(*file), disk_);
      return status;
    }

    rocksdb::IOStatus NewRandomAccessFile(const std::string& name,
                                          const rocksdb::FileOptions& options,
                                          std::unique_ptr<rocksdb::FSRandomAccessFile>* file,
                                          rocksdb::IODebugContext* debug) override {
      rocksdb::IOStatus status = target()->NewRandomAccessFile(name, options, file, debug);
      if (status.ok()) *file = std::make_unique<Table>(std::move(*file), disk_);
      return status;
    }

    rocksdb::IOStatus FileExists(const std::string& name, const rocksdb::IOOptions& options,
                                 rocksdb::IODebugContext* debug) override {
      disk_.before_looking_for(name);
      return target()->FileExists(name, options, debug);
    }

   private:
    FaultyDisk& disk_;
  };

  rocksdb::IOStatus BeforeSync() {
    MutexLock lock(mutex_);
    ++syncs_;
    ++waiting_;
    changed_.notify_all();
    while (holding_) lock.Wait(changed_);
    --waiting_;
    return outcome_;
  }

  Mutex mutex_;
  std::condition_variable changed_;
  rocksdb::IOStatus outcome_ ABSL_GUARDED_BY(mutex_);
  bool holding_ ABSL_GUARDED_BY(mutex_) = false;
  int waiting_ ABSL_GUARDED_BY(mutex_) = 0;
  int syncs_ ABSL_GUARDED_BY(mutex_) = 0;
  std::unique_ptr<rocksdb::Env> env_ = rocksdb::NewCompositeEnv(std::make_shared<Files>(*this));
};

}  // namespace scoresheet::test

#pragma once

#include <rocksdb/io_status.h>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace scoresheet::test {

// One folder of files, in memory, that promises no more than Linux does: a file's bytes outlast a
// power cut only once the file is synced, and its name only once the folder is. Thread-safe.
class Drive {
 public:
  struct File {
    std::string cached;   // What reads see.
    std::string durable;  // What a power cut cannot take.
    size_t clean = 0;     // The cached bytes that no sync will write again.
  };
  using FilePtr = std::shared_ptr<File>;

  // A bug to plant: syncs that report success and do nothing.
  enum class Skip { kNothing, kLogSyncs, kTableSyncs, kFolderSyncs };

  struct Counts {
    uint64_t failed_syncs = 0;
    uint64_t writes_without_room = 0;
    uint64_t torn_logs = 0;
  };

  Drive(uint64_t seed, Skip skip) : random_(seed), skip_(skip) {}

  // The machine dies after so many more changes, and every later one fails.
  void DieAfter(uint64_t changes);
  bool dead() const;

  // Starts the machine again, in good health. A power cut takes any part of what was not synced;
  // otherwise only the process died, and the kernel still has it all.
  void Reboot(bool power_cut);

  void FailSyncs(int percent);
  void LeaveRoom(size_t bytes);
  void Mend();

  Counts counts() const;

  // Whether a file has these bytes, or one that a power cut could bring back.
  bool CouldHold(std::string_view bytes) const;

  // What a file system does.
  FilePtr Find(const std::string& name) const;
  std::vector<std::string> Names() const;
  size_t Size(const File& file) const;
  size_t Read(const File& file, size_t offset, size_t size, char* out) const;
  size_t Room() const;
  rocksdb::IOStatus Create(const std::string& name, FilePtr& file);
  rocksdb::IOStatus Append(File& file, std::string_view bytes);
  rocksdb::IOStatus Overwrite(File& file, std::string_view bytes);  // All of a one-sector file.
  rocksdb::IOStatus Truncate(File& file, size_t size);
  rocksdb::IOStatus Sync(File& file, std::string_view name);
  rocksdb::IOStatus Rename(const std::string& from, const std::string& to);
  rocksdb::IOStatus Delete(const std::string& name);
  rocksdb::IOStatus SyncFolder();

 private:
  using Folder = std::map<std::string, FilePtr>;

  bool Survives();
  bool SyncFails();
  size_t Used() const;
  void NoteFolder() { folders_.push_back(folder_); }
  std::string AfterPowerCut(const File& file);

  mutable std::mutex mutex_;
  std::mt19937_64 random_;
  const Skip skip_;
  Folder folder_;
  std::vector<Folder> folders_ = {{}};  // As it was last synced, and after each change since.
  std::optional<uint64_t> changes_left_;
  bool dead_ = false;
  int failing_percent_ = 0;
  std::optional<size_t> capacity_;
  Counts counts_;
};

}  // namespace scoresheet::test

#include "tests/services/server/crashes/drive_env.h"

#include <rocksdb/file_system.h>

#include <utility>

namespace scoresheet::test {
namespace {

using rocksdb::IOStatus;
using rocksdb::Slice;
using Debug = rocksdb::IODebugContext*;
using FileOptions = const rocksdb::FileOptions&;
using Io = const rocksdb::IOOptions&;
using Path = const std::string&;

std::string NameIn(Path path) { return path.substr(path.rfind('/') + 1); }

class FileReader : public rocksdb::FSSequentialFile, public rocksdb::FSRandomAccessFile {
 public:
  FileReader(const Drive& drive, Drive::FilePtr file) : drive_(drive), file_(std::move(file)) {}

  IOStatus Read(uint64_t offset, size_t size, Io, Slice* read, char* out, Debug) const override {
    *read = Slice(out, drive_.Read(*file_, offset, size, out));
    return IOStatus::OK();
  }
  IOStatus Read(size_t size, Io, Slice* read, char* out, Debug) override {
    *read = Slice(out, drive_.Read(*file_, offset_, size, out));
    return Skip(read->size());
  }
  IOStatus Skip(uint64_t size) override {
    offset_ += size;
    return IOStatus::OK();
  }

 private:
  const Drive& drive_;
  const Drive::FilePtr file_;
  size_t offset_ = 0;
};

class FileWriter : public rocksdb::FSWritableFile {
 public:
  FileWriter(Drive& drive, Drive::FilePtr file, std::string name)
      : drive_(drive), file_(std::move(file)), name_(std::move(name)) {}

  using FSWritableFile::Append;
  IOStatus Append(const Slice& bytes, Io, Debug) override {
    return drive_.Append(*file_, bytes.ToStringView());
  }
  IOStatus Truncate(uint64_t size, Io, Debug) override { return drive_.Truncate(*file_, size); }
  IOStatus Sync(Io, Debug) override { return drive_.Sync(*file_, name_); }
  IOStatus Flush(Io, Debug) override { return IOStatus::OK(); }
  IOStatus Close(Io, Debug) override { return IOStatus::OK(); }
  uint64_t GetFileSize(Io, Debug) override { return drive_.Size(*file_); }
  bool IsSyncThreadSafe() const override { return true; }

 private:
  Drive& drive_;
  const Drive::FilePtr file_;
  const std::string name_;
};

class FileOverwriter : public rocksdb::FSRandomRWFile {
 public:
  FileOverwriter(Drive& drive, Drive::FilePtr file) : drive_(drive), file_(std::move(file)) {}

  IOStatus Write(uint64_t offset, const Slice& bytes, Io, Debug) override {
    return offset == 0 ? drive_.Overwrite(*file_, bytes.ToStringView()) : IOStatus::NotSupported();
  }
  IOStatus Read(uint64_t, size_t, Io, Slice*, char*, Debug) const override {
    return IOStatus::NotSupported();
  }
  IOStatus Sync(Io, Debug) override { return IOStatus::NotSupported(); }
  IOStatus Flush(Io, Debug) override { return IOStatus::OK(); }
  IOStatus Close(Io, Debug) override { return IOStatus::OK(); }

 private:
  Drive& drive_;
  const Drive::FilePtr file_;
};

class OpenFolder : public rocksdb::FSDirectory {
 public:
  explicit OpenFolder(Drive& drive) : drive_(drive) {}

  IOStatus Fsync(Io, Debug) override { return drive_.SyncFolder(); }
  IOStatus Close(Io, Debug) override { return IOStatus::OK(); }

 private:
  Drive& drive_;
};

class SilentLogger : public rocksdb::Logger {
 public:
  using Logger::Logv;
  void Logv(const char*, va_list) override {}
  size_t GetLogFileSize() const override { return 0; }
};

class DriveFiles : public rocksdb::FileSystem {
 public:
  explicit DriveFiles(Drive& drive) : drive_(drive) {}

  const char* Name() const override { return "DriveFiles"; }

  IOStatus NewSequentialFile(Path path, FileOptions,
                             std::unique_ptr<rocksdb::FSSequentialFile>* reader, Debug) override {
    return With(path,
                [&](const auto& file) { *reader = std::make_unique<FileReader>(drive_, file); });
  }
  IOStatus NewRandomAccessFile(Path path, FileOptions,
                               std::unique_ptr<rocksdb::FSRandomAccessFile>* reader,
                               Debug) override {
    return With(path,
                [&](const auto& file) { *reader = std::make_unique<FileReader>(drive_, file); });
  }
  IOStatus NewWritableFile(Path path, FileOptions, std::unique_ptr<rocksdb::FSWritableFile>* writer,
                           Debug) override {
    Drive::FilePtr file;
    IOStatus status = drive_.Create(NameIn(path), file);
    if (status.ok()) *writer = std::make_unique<FileWriter>(drive_, file, path);
    return status;
  }
  IOStatus ReopenWritableFile(Path path, FileOptions,
                              std::unique_ptr<rocksdb::FSWritableFile>* writer, Debug) override {
    return With(path, [&](const auto& file) {
      *writer = std::make_unique<FileWriter>(drive_, file, path);
    });
  }
  IOStatus NewRandomRWFile(Path path, FileOptions, std::unique_ptr<rocksdb::FSRandomRWFile>* writer,
                           Debug) override {
    return With(
        path, [&](const auto& file) { *writer = std::make_unique<FileOverwriter>(drive_, file); });
  }
  IOStatus NewDirectory(Path, Io, std::unique_ptr<rocksdb::FSDirectory>* folder, Debug) override {
    *folder = std::make_unique<OpenFolder>(drive_);
    return IOStatus::OK();
  }
  IOStatus NewLogger(Path, Io, std::shared_ptr<rocksdb::Logger>* logger, Debug) override {
    *logger = std::make_shared<SilentLogger>();
    return IOStatus::OK();
  }

  IOStatus FileExists(Path path, Io, Debug) override {
    return IsFolder(path) || drive_.Find(NameIn(path)) ? IOStatus::OK() : IOStatus::NotFound();
  }
  IOStatus IsDirectory(Path path, Io, bool* is_folder, Debug) override {
    return Give(is_folder, IsFolder(path));
  }
  IOStatus GetChildren(Path, Io, std::vector<std::string>* names, Debug) override {
    return Give(names, drive_.Names());
  }
  IOStatus GetFileSize(Path path, Io, uint64_t* size, Debug) override {
    return With(path, [&](const auto& file) { *size = drive_.Size(*file); });
  }
  IOStatus GetFreeSpace(Path, Io, uint64_t* room, Debug) override {
    return Give(room, drive_.Room());
  }
  IOStatus DeleteFile(Path path, Io, Debug) override { return drive_.Delete(NameIn(path)); }
  IOStatus RenameFile(Path from, Path to, Io, Debug) override {
    return drive_.Rename(NameIn(from), NameIn(to));
  }

  // Nothing below matters to a crash.
  IOStatus GetFileModificationTime(Path, Io, uint64_t* at, Debug) override { return Give(at, 0); }
  IOStatus GetAbsolutePath(Path path, Io, std::string* out, Debug) override {
    return Give(out, path);
  }
  IOStatus GetTestDirectory(Io, std::string*, Debug) override { return IOStatus::NotSupported(); }
  IOStatus CreateDir(Path, Io, Debug) override { return IOStatus::OK(); }
  IOStatus CreateDirIfMissing(Path, Io, Debug) override { return IOStatus::OK(); }
  IOStatus DeleteDir(Path, Io, Debug) override { return IOStatus::OK(); }
  IOStatus LockFile(Path, Io, rocksdb::FileLock** lock, Debug) override {
    return Give(lock, &lock_);
  }
  IOStatus UnlockFile(rocksdb::FileLock*, Io, Debug) override { return IOStatus::OK(); }

 private:
  static bool IsFolder(Path path) { return NameIn(path) == "db"; }

  static IOStatus Give(auto* out, auto value) {
    *out = std::move(value);
    return IOStatus::OK();
  }

  IOStatus With(Path path, const std::function<void(const Drive::FilePtr&)>& use) const {
    const Drive::FilePtr file = drive_.Find(NameIn(path));
    if (file == nullptr) return IOStatus::PathNotFound(path);
    use(file);
    return IOStatus::OK();
  }

  Drive& drive_;
  rocksdb::FileLock lock_;
};

// RocksDB rests for a second after each failure in the background.
class SleeplessEnv : public rocksdb::EnvWrapper {
 public:
  using EnvWrapper::EnvWrapper;
  void SleepForMicroseconds(int) override {}
};

}  // namespace

std::unique_ptr<rocksdb::Env> EnvOn(Drive& drive) {
  return std::make_unique<SleeplessEnv>(
      rocksdb::NewCompositeEnv(std::make_shared<DriveFiles>(drive)));
}

}  // namespace scoresheet::test

#include "tests/services/server/crashes/drive.h"

#include <algorithm>
#include <utility>

#include "engine/core/limits.h"

namespace scoresheet::test {
namespace {

using rocksdb::IOStatus;

constexpr size_t kSectorBytes = 512;

IOStatus Dead() { return IOStatus::IOError("the machine is dead"); }
IOStatus SyncError() { return IOStatus::IOError("fsync", "Input/output error"); }

void WriteBack(const Drive::File& file, size_t begin, size_t end, std::string& image) {
  image.replace(begin, end - begin, file.cached, begin, end - begin);
}

}  // namespace

void Drive::DieAfter(uint64_t changes) {
  const std::scoped_lock lock(mutex_);
  changes_left_ = changes;
}

bool Drive::dead() const {
  const std::scoped_lock lock(mutex_);
  return dead_;
}

void Drive::Reboot(bool power_cut) {
  Mend();
  const std::scoped_lock lock(mutex_);
  dead_ = false;
  changes_left_.reset();
  if (!power_cut) return;

  folder_ = folders_[random_() % folders_.size()];
  folders_ = {folder_};
  for (const auto& [name, file] : folder_) {
    std::string image = AfterPowerCut(*file);
    if (name.ends_with(".log") && image != file->durable && image != file->cached) {
      ++counts_.torn_logs;
    }
    *file = {image, image, image.size()};
  }
}

// Of the unsynced tail there is left nothing, all, a start, or some sectors with zeros between.
std::string Drive::AfterPowerCut(const File& file) {
  std::string image = file.durable;
  const size_t tail = file.cached.size() - image.size();
  if (tail == 0 || random_() % 4 == 0) return image;
  image.resize(image.size() + (random_() % 2 == 0 ? tail : random_() % tail));
  const bool has_holes = random_() % 2 == 0;
  for (size_t begin = file.clean; begin < image.size();) {
    const size_t end = std::min(image.size(), (begin / kSectorBytes + 1) * kSectorBytes);
    if (!has_holes || random_() % 2 == 0) WriteBack(file, begin, end, image);
    begin = end;
  }
  return image;
}

void Drive::FailSyncs(int percent) {
  const std::scoped_lock lock(mutex_);
  failing_percent_ = percent;
}

void Drive::LeaveRoom(size_t bytes) {
  const std::scoped_lock lock(mutex_);
  capacity_ = Used() + bytes;
}

void Drive::Mend() {
  const std::scoped_lock lock(mutex_);
  failing_percent_ = 0;
  capacity_.reset();
}

Drive::Counts Drive::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

bool Drive::CouldHold(std::string_view bytes) const {
  const std::scoped_lock lock(mutex_);
  for (const Folder& folder : folders_) {
    for (const auto& [name, file] : folder) {
      if (file->cached.find(bytes) != std::string::npos) return true;
    }
  }
  return false;
}

Drive::FilePtr Drive::Find(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = folder_.find(name);
  return dead_ || found == folder_.end() ? nullptr : found->second;
}

std::vector<std::string> Drive::Names() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  names.reserve(folder_.size());
  for (const auto& [name, file] : folder_) names.push_back(name);
  return names;
}

size_t Drive::Size(const File& file) const {
  const std::scoped_lock lock(mutex_);
  return file.cached.size();
}

size_t Drive::Read(const File& file, size_t offset, size_t size, char* out) const {
  const std::scoped_lock lock(mutex_);
  return file.cached.copy(out, size, std::min(offset, file.cached.size()));
}

size_t Drive::Room() const {
  const std::scoped_lock lock(mutex_);
  return capacity_ ? *capacity_ - Used() : 1024 * limits::kMiB;
}

IOStatus Drive::Create(const std::string& name, FilePtr& file) {
  const std::scoped_lock lock(mutex_);
  if (!Survives()) return Dead();
  file = folder_[name] = std::make_shared<File>();
  NoteFolder();
  return IOStatus::OK();
}

IOStatus Drive::Append(File& file, std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  if (!Survives()) return Dead();
  const size_t room = capacity_ ? *capacity_ - std::min(*capacity_, Used()) : bytes.size();
  file.cached += bytes.substr(0, room);
  if (bytes.size() <= room) return IOStatus::OK();
  ++counts_.writes_without_room;
  return IOStatus::NoSpace("write", "No space left on device");
}

IOStatus Drive::Overwrite(File& file, std::string_view bytes) {
  const std::scoped_lock lock(mutex_);
  if (!Survives()) return Dead();
  file.cached = bytes;
  if (random_() % 2 == 0) file.durable = bytes;  // The kernel writes back when it likes.
  file.clean = file.durable.size();
  return IOStatus::OK();
}

IOStatus Drive::Truncate(File& file, size_t size) {
  const std::scoped_lock lock(mutex_);
  if (!Survives()) return Dead();
  file.cached.resize(size);
  file.durable.resize(std::min(size, file.durable.size()));
  file.clean = std::min(size, file.clean);
  return IOStatus::OK();
}

IOStatus Drive::Sync(File& file, std::string_view name) {
  const std::scoped_lock lock(mutex_);
  if (!Survives()) return Dead();
  if (skip_ == Skip::kLogSyncs && name.ends_with(".log")) return IOStatus::OK();
  if (skip_ == Skip::kTableSyncs && name.ends_with(".sst")) return IOStatus::OK();

  // After a failure Linux calls the pages clean, written or not, so a second sync saves nothing.
  const bool fails = SyncFails();
  if (!fails || random_() % 2 == 0) {
    file.durable.resize(file.cached.size());
    WriteBack(file, file.clean, file.cached.size(), file.durable);
  }
  file.clean = file.cached.size();
  return fails ? SyncError() : IOStatus::OK();
}

IOStatus Drive::Rename(const std::string& from, const std::string& to) {
  const std::scoped_lock lock(mutex_);
  if (!Survives()) return Dead();
  const auto node = folder_.extract(from);
  if (!node) return IOStatus::PathNotFound(from);
  folder_[to] = node.mapped();
  NoteFolder();
  return IOStatus::OK();
}

IOStatus Drive::Delete(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (!Survives()) return Dead();
  if (folder_.erase(name) == 0) return IOStatus::PathNotFound(name);
  NoteFolder();
  return IOStatus::OK();
}

IOStatus Drive::SyncFolder() {
  const std::scoped_lock lock(mutex_);
  if (!Survives()) return Dead();
  if (SyncFails()) return SyncError();
  if (skip_ != Skip::kFolderSyncs) folders_ = {folder_};
  return IOStatus::OK();
}

bool Drive::Survives() {
  if (changes_left_ && (*changes_left_)-- == 0) dead_ = true;
  return !dead_;
}

bool Drive::SyncFails() {
  const bool fails = std::cmp_less(random_() % 100, failing_percent_);
  counts_.failed_syncs += fails ? 1 : 0;
  return fails;
}

size_t Drive::Used() const {
  size_t bytes = 0;
  for (const auto& [name, file] : folder_) bytes += file->cached.size();
  return bytes;
}

}  // namespace scoresheet::test

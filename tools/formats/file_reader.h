#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

struct archive;

namespace scoresheet::formats {

// Streams a file's bytes, unpacked if it is compressed. A zip or a compressed tar has several
// members, which are read in turn; any other file is its own only member.
class FileReader {
 public:
  // Both start at the first member. "-" is standard input.
  static absl::StatusOr<std::shared_ptr<FileReader>> Open(const std::string& path);
  static absl::StatusOr<std::shared_ptr<FileReader>> FromBytes(std::string bytes);

  // Reads a compressed file through, and fails if it is damaged. `Open` does this first.
  static absl::Status TestIfCompressed(const std::string& path);

  FileReader(const FileReader&) = delete;
  FileReader& operator=(const FileReader&) = delete;
  ~FileReader();

  // Appends the member's next bytes. False at its end.
  absl::StatusOr<bool> Read(std::string& bytes);

  // False after the last. Folders and hidden files, such as those that macOS adds, are skipped.
  absl::StatusOr<bool> NextMember();

  // For a caller that wants one file: fails if another member follows.
  absl::Status ExpectEnd();

  const std::string& member() const { return member_; }  // Its name, or empty if it has none.
  uint64_t bytes_read() const { return bytes_read_; }    // As they are in the file.

 private:
  FileReader(int descriptor, std::string head) : descriptor_(descriptor), held_(std::move(head)) {}

  static absl::StatusOr<std::shared_ptr<FileReader>> OpenUntested(const std::string& path);
  absl::Status Start();
  bool ReadPacked(std::string& bytes);
  absl::Status Failure() const;

  const int descriptor_;  // Negative if `held_` is the whole file.
  std::string held_;      // Read, and not yet passed on.
  std::string lent_;      // What libarchive is working on.
  archive* archive_ = nullptr;
  std::string member_;
  absl::Status status_;
  bool exhausted_ = false;
  uint64_t bytes_read_ = 0;
};

}  // namespace scoresheet::formats

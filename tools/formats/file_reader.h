#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

struct archive;

namespace scoresheet::formats {

// $TMPDIR, or /tmp.
const char* TemporaryFolder();

// Streams a file's bytes, unpacked if it is compressed. A zip or a compressed tar has several
// members, which are read in turn; any other file is its own only member.
class FileReader {
 public:
  // Both start at the first member. "-" is standard input. A compressed file is read through first,
  // and refused if it is damaged.
  static absl::StatusOr<std::shared_ptr<FileReader>> Open(const std::string& path);
  static absl::StatusOr<std::shared_ptr<FileReader>> FromBytes(std::string_view bytes);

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
  explicit FileReader(int descriptor) : descriptor_(descriptor) {}

  // With its first bytes in `held_`.
  static absl::StatusOr<std::shared_ptr<FileReader>> OpenPacked(const std::string& path);
  static absl::Status Test(const std::string& path);
  absl::Status SpoolIfPipe();
  absl::Status StartUnpacking();
  bool ReadPacked(std::string& bytes);
  absl::Status Failure() const;

  const int descriptor_;
  std::string held_;  // Read, and not yet passed on.
  std::string lent_;  // What libarchive is working on.
  archive* archive_ = nullptr;
  std::string member_;
  absl::Status status_;
  bool exhausted_ = false;
  uint64_t bytes_read_ = 0;
};

}  // namespace scoresheet::formats

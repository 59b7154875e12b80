#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "engine/core/limits.h"
#include "tools/formats/encoding.h"
#include "tools/formats/file_reader.h"

namespace scoresheet::formats {

// A text file as lines of UTF-8, whatever its encoding and line ends. It holds one line in memory,
// and as much of what follows as was peeked at. A line may be invalid: `Check` what you keep.
class TextInput {
 public:
  static constexpr size_t kLineBytes = limits::kPgnGameBytes;

  // "-" is standard input. `encoding` and the refusals are as for Decoder.
  static absl::StatusOr<std::unique_ptr<TextInput>> Open(const std::string& path,
                                                         const std::string& encoding = "");

  // The present member of `file`, which may be an archive of several.
  static absl::StatusOr<std::unique_ptr<TextInput>> OpenMember(std::shared_ptr<FileReader> file,
                                                               const std::string& encoding);

  // Moves on a line. False at the end, which `status` tells from a failure to read.
  bool NextLine();
  const absl::Status& status() const { return status_; }

  // The present line, without its end or a byte order mark before it.
  std::string_view line() const { return line_; }
  uint64_t line_number() const { return line_number_; }  // From 1.
  uint64_t line_offset() const { return line_offset_; }  // The bytes of text before it.
  bool too_long() const { return too_long_; }            // Past kLineBytes, and given as empty.

  // Fails if a part of a line was not valid in the file's encoding.
  absl::Status Check(std::string_view text) const { return decoder_.Check(text); }
  const Decoder& decoder() const { return decoder_; }

  // Up to `bytes` of what follows the present line, valid until the next call.
  std::string_view Peek(size_t bytes);

  uint64_t bytes_read() const { return file_->bytes_read(); }

 private:
  explicit TextInput(std::shared_ptr<FileReader> file) : file_(std::move(file)) {}

  bool Read();
  void Decode();
  void AppendText(std::string_view text);
  bool Fill();
  std::string_view unread() const { return std::string_view(text_).substr(position_); }

  const std::shared_ptr<FileReader> file_;
  bool only_member_ = false;
  Decoder decoder_;
  absl::Status status_;
  bool exhausted_ = false;

  std::string raw_;   // Read, and not yet decoded.
  std::string text_;  // Decoded, with every line end as "\n". Unread from `position_` on.
  size_t position_ = 0;
  bool after_return_ = false;  // The last character decoded was "\r".
  uint64_t offset_ = 0;

  std::string line_;
  uint64_t line_number_ = 0;
  uint64_t line_offset_ = 0;
  bool too_long_ = false;
};

}  // namespace scoresheet::formats

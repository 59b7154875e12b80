#include "tools/formats/text_input.h"

#include <utility>

#include "engine/core/status.h"

namespace scoresheet::formats {

absl::StatusOr<std::unique_ptr<TextInput>> TextInput::Open(const std::string& path,
                                                           const std::string& encoding) {
  ASSIGN_OR_RETURN(auto file, FileReader::Open(path));
  ASSIGN_OR_RETURN(auto input, OpenMember(std::move(file), encoding));
  input->only_member_ = true;
  if (input->exhausted_) RETURN_IF_ERROR(input->file_->ExpectEnd());
  return input;
}

absl::StatusOr<std::unique_ptr<TextInput>> TextInput::OpenMember(std::shared_ptr<FileReader> file,
                                                                 const std::string& encoding) {
  constexpr size_t kLeastHeadBytes = 8;  // No more is waited for, since a pipe may be slow.
  constexpr size_t kMostHeadBytes = 512;

  std::unique_ptr<TextInput> input(new TextInput(std::move(file)));
  while (input->raw_.size() < kLeastHeadBytes && input->Read()) continue;
  RETURN_IF_ERROR(input->status_);
  ASSIGN_OR_RETURN(input->decoder_, Decoder::Open(input->raw_.substr(0, kMostHeadBytes), encoding));
  input->Decode();
  return input;
}

bool TextInput::NextLine() {
  line_.clear();
  line_offset_ = offset_;
  too_long_ = false;
  for (bool ended = false; !ended && (!unread().empty() || Fill());) {
    const std::string_view part = unread().substr(0, unread().find('\n'));
    ended = part.size() < unread().size();
    too_long_ = too_long_ || line_.size() + part.size() > kLineBytes;
    if (!too_long_) line_ += part;
    position_ += part.size() + (ended ? 1 : 0);
    offset_ += part.size() + (ended ? 1 : 0);
  }
  if (too_long_ || !status_.ok()) line_.clear();
  if (offset_ == line_offset_ || !status_.ok()) return false;

  ++line_number_;
  // Files that were joined have a mark wherever one of them began.
  size_t marks = 0;
  while (line().substr(marks).starts_with(kByteOrderMark)) marks += kByteOrderMark.size();
  line_.erase(0, marks);
  return true;
}

std::string_view TextInput::Peek(size_t bytes) {
  while (unread().size() < bytes && Fill()) continue;
  return unread().substr(0, bytes);
}

bool TextInput::Read() {
  if (exhausted_) return false;
  const absl::StatusOr<bool> more = file_->Read(raw_);
  status_ = more.status();
  exhausted_ = !more.value_or(false);
  if (exhausted_ && only_member_) status_.Update(file_->ExpectEnd());
  return !exhausted_;
}

void TextInput::Decode() {
  if (position_ >= text_.size() / 2) text_.erase(0, std::exchange(position_, 0));
  AppendText(decoder_.Decode(raw_, /*last=*/exhausted_));
}

void TextInput::AppendText(std::string_view text) {
  while (!text.empty()) {
    if (after_return_ && text[0] == '\n') text.remove_prefix(1);
    const size_t end = text.find('\r');
    text_ += text.substr(0, end);
    after_return_ = end != std::string_view::npos;
    if (!after_return_) return;
    text_ += '\n';
    text.remove_prefix(end + 1);
  }
}

bool TextInput::Fill() {
  if (exhausted_) return false;
  Read();
  Decode();
  return !exhausted_ || !unread().empty();
}

}  // namespace scoresheet::formats

#include "tools/formats/encoding.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "engine/core/status.h"

namespace scoresheet::formats {
namespace {

// Never part of UTF-8. It precedes the hex of bytes that could not be decoded.
constexpr char kUndecodable = '\xFF';

struct Signature {
  std::string_view magic;
  std::string_view cause;
};

constexpr Signature kSignatures[] = {
    {"\x1F\x8B", "it is compressed with gzip inside an archive; unpack that first"},
    {"PK\x03\x04", "it is a zip archive that is damaged, or inside another; unpack it first"},
    {"7z\xBC\xAF", "it is a 7-Zip archive; unpack it first"},
    {"Rar!\x1A", "it is a RAR archive; unpack it first"},
    {"%PDF-", "it is a PDF document, not plain text"},
    {"{\\rtf", "it is rich text (RTF); save it as plain text"},
};

// Empty without a mark.
std::string_view MarkedEncoding(std::string_view head) {
  using std::string_view_literals::operator""sv;
  if (head.starts_with("\xFF\xFE\0\0"sv) || head.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) return "UTF-16";
  return head.starts_with(kByteOrderMark) ? "UTF-8" : "";
}

// Null for an encoding that iconv does not know.
iconv_t OpenConverter(const std::string& from, const std::string& to = "UTF-8") {
  iconv_t converter = iconv_open(to.c_str(), from.c_str());
  return reinterpret_cast<intptr_t>(converter) == -1 ? nullptr : converter;
}

// The size of the encoding's code unit, which is that of its NUL.
size_t UnitBytes(const std::string& encoding) {
  char zeros[4] = {};
  char nul = 0;
  char* in = zeros;
  char* out = &nul;
  size_t in_left = sizeof(zeros);
  size_t out_left = 1;
  iconv_t converter = OpenConverter(encoding);
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  return std::max<size_t>(in - zeros, 1);
}

bool IsAscii(std::string_view text) { return std::ranges::all_of(text, absl::ascii_isascii); }

size_t CodePoints(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

absl::Status CheckEncoding(const std::string& encoding) {
  iconv_t converter = OpenConverter(encoding);
  if (converter == nullptr) {
    return Invalid("there is no encoding {}; `iconv --list` names them", Quote(encoding));
  }
  iconv_close(converter);
  return absl::OkStatus();
}

absl::StatusOr<Decoder> Decoder::Open(std::string_view head, std::string encoding) {
  for (const auto& [magic, cause] : kSignatures) {
    if (head.starts_with(magic)) return Invalid("{}", cause);
  }
  if (const std::string_view marked = MarkedEncoding(head); !marked.empty()) encoding = marked;

  Decoder decoder;
  if (!encoding.empty() && encoding != decoder.encoding_) {
    RETURN_IF_ERROR(CheckEncoding(encoding));
    decoder.converter_.reset(OpenConverter(encoding));
    decoder.unit_bytes_ = UnitBytes(encoding);
    decoder.encoding_ = std::move(encoding);
  }
  if (decoder.unit_bytes_ == 1 && head.find('\0') != std::string_view::npos) {
    return Invalid("it is a binary file, or UTF-16 with no byte order mark; save text as UTF-8");
  }
  return decoder;
}

std::string Decoder::Decode(std::string& bytes, bool last) {
  if (converter_ == nullptr) return std::exchange(bytes, {});
  std::string text;
  // Returns errno, or 0. Null input flushes a letter that was held back for its accents.
  const auto convert = [&](char** in, size_t* in_left) {
    char buffer[4096];
    char* out = buffer;
    size_t out_left = sizeof(buffer);
    const bool failed = iconv(converter_.get(), in, in_left, &out, &out_left) == SIZE_MAX;
    const int error = failed ? errno : 0;
    text.append(buffer, out);
    return error;
  };

  char* in = bytes.data();
  size_t left = bytes.size();
  while (left > 0) {
    const int error = convert(&in, &left);
    if (error == EINVAL && !last) break;  // The rest of the character is still to come.
    if (error == 0 || error == E2BIG) continue;
    const size_t skipped = std::min(left, unit_bytes_);
    text += kUndecodable;
    text += "<0x" + absl::BytesToHexString({in, skipped}) + ">";
    in += skipped;
    left -= skipped;
  }
  if (last) convert(nullptr, nullptr);
  bytes.erase(0, bytes.size() - left);
  return text;
}

absl::Status Decoder::Check(std::string_view text) const {
  if (IsUtf8(text)) return absl::OkStatus();
  if (converter_ == nullptr) {
    return Invalid(
        "{} is not valid UTF-8; name the file's encoding with --encoding, such as windows-1252",
        Quote(text));
  }
  std::string shown(text);
  std::erase(shown, kUndecodable);
  return Invalid("{} is not valid {}; the file is damaged, or in another encoding", Quote(shown),
                 encoding_);
}

absl::Status Decoder::RestoreUtf8(std::vector<std::string*> texts) const {
  if (converter_ == nullptr || unit_bytes_ > 1) return absl::OkStatus();
  std::erase_if(texts, [](const std::string* text) { return IsAscii(*text); });
  std::vector<std::string> originals;
  for (const std::string* text : texts) {
    Decoder reverse;
    reverse.converter_.reset(OpenConverter("UTF-8", encoding_));
    std::string copy = *text;
    originals.push_back(reverse.Decode(copy, /*last=*/true));
    if (IsAscii(originals.back()) || !IsUtf8(originals.back())) return absl::OkStatus();
  }
  for (size_t i = 0; i < texts.size(); ++i) {
    if (originals[i] != *texts[i] && originals[i].size() != CodePoints(*texts[i])) {
      return Invalid(
          "the same bytes are {} in {} and {} in UTF-8. For the first, convert the file with "
          "iconv; for the second, leave out --encoding",
          Quote(*texts[i]), encoding_, Quote(originals[i]));
    }
    *texts[i] = std::move(originals[i]);
  }
  return absl::OkStatus();
}

}  // namespace scoresheet::formats

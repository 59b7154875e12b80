#include "tools/formats/encoding.h"

#include <cstdint>

#include "engine/core/status.h"

namespace scoresheet::formats {
namespace {

struct Signature {
  std::string_view magic;
  std::string_view cause;
};

constexpr Signature kSignatures[] = {
    {"\x1F\x8B", "it is compressed with gzip; unpack it, or pipe it in from zcat"},
    {"\x28\xB5\x2F\xFD", "it is compressed with zstd; unpack it, or pipe it in from zstdcat"},
    {"\x50\x2A\x4D\x18", "it is compressed with zstd; unpack it, or pipe it in from zstdcat"},
    {"BZh", "it is compressed with bzip2; unpack it, or pipe it in from bzcat"},
    {"\xFD\x37zXZ", "it is compressed with xz; unpack it, or pipe it in from xzcat"},
    {"PK\x03\x04", "it is a zip archive; unpack it first"},
    {"7z\xBC\xAF", "it is a 7-Zip archive; unpack it first"},
    {"Rar!\x1A", "it is a RAR archive; unpack it first"},
    {"%PDF-", "it is a PDF document, not plain text"},
    {"{\\rtf", "it is rich text (RTF); save it as plain text"},
    {{"\xFF\xFE\0\0", 4}, "it is UTF-32 text; save it as UTF-8"},
    {{"\0\0\xFE\xFF", 4}, "it is UTF-32 text; save it as UTF-8"},
};

void AppendUtf8(char32_t code, std::string& out) {
  constexpr uint8_t kLeads[] = {0x00, 0xC0, 0xE0, 0xF0};
  int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(kLeads[tail] | code >> (6 * tail));
  while (tail-- > 0) out += static_cast<char>(0x80 | (code >> (6 * tail) & 0x3F));
}

}  // namespace

absl::StatusOr<Encoding> DetectEncoding(std::string_view head) {
  for (const auto& [magic, cause] : kSignatures) {
    if (head.starts_with(magic)) return Invalid("{}", cause);
  }
  if (head.starts_with("\xFF\xFE")) return Encoding::kUtf16Little;
  if (head.starts_with("\xFE\xFF")) return Encoding::kUtf16Big;

  // Both formats start in ASCII, so UTF-16 without a mark shows by where its zeros fall.
  std::string shape(head.substr(0, 8));
  for (char& byte : shape) byte = byte == 0 ? '0' : 'x';
  if (shape == "x0x0x0x0") return Encoding::kUtf16Little;
  if (shape == "0x0x0x0x") return Encoding::kUtf16Big;

  if (head.find('\0') != std::string_view::npos) {
    return Invalid("it is a binary file, not text");
  }
  return Encoding::kBytes;
}

size_t DecodeUtf16(std::string_view bytes, Encoding encoding, std::string& out) {
  const size_t high = encoding == Encoding::kUtf16Little ? 1 : 0;
  const auto unit = [&](size_t at) -> char32_t {
    return static_cast<uint8_t>(bytes[at + high]) << 8 | static_cast<uint8_t>(bytes[at + 1 - high]);
  };
  size_t at = 0;
  for (; at + 2 <= bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xFC00) == 0xD800) {
      if (at + 4 > bytes.size()) break;
      if (const char32_t low = unit(at + 2); (low & 0xFC00) == 0xDC00) {
        code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
        at += 2;
      }
    }
    AppendUtf8(code >= 0xD800 && code < 0xE000 ? 0xFFFD : code, out);
  }
  return at;
}

std::string DecodeWindows1252(std::string_view bytes) {
  // Bytes 0x80 to 0x9F. The five that mean nothing keep their number.
  constexpr std::u32string_view kExtras = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
  static_assert(kExtras.size() == 32);
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<uint8_t>(c);
    AppendUtf8(byte >= 0x80 && byte < 0xA0 ? kExtras[byte - 0x80] : byte, text);
  }
  return text;
}

}  // namespace scoresheet::formats

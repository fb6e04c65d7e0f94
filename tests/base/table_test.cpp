#include "base/table.hpp"

#include <gmock/gmock.h>

#include <array>

#include "base/csv_writer.hpp"
#include "base/quantity.hpp"
#include "support/findings.hpp"
#include "support/scratch.hpp"

namespace closwright::base {
namespace {

using ::testing::HasSubstr;
using testing::refusal;
using ::testing::StartsWith;
using testing::text_of;

constexpr std::array<Column, 3> columns{{{"host_name"}, {"size"}, {"note", false}}};

class Table : public ::testing::Test {
 public:
  /// Each record as "line:name|bytes|note;".
  std::string read(const std::string& bytes) {
    std::string records;
    read_table(scratch.write("t.csv", bytes), columns, findings, [&](const Row& row) {
      const Bytes size = row.parse(1, [](const auto& text) { return parse_size(text); });
      records += std::to_string(row.where.line) + ":" + row.cells[0] + "|" + std::to_string(size) + "|" +
                 row.cells[2] + ";";
    });
    return records;
  }
  std::string fault(const std::string& bytes) {
    return refusal([&] { return read(bytes); });
  }

  testing::Scratch scratch;
  Findings findings;
};

std::string utf16(const std::u16string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    const auto low = static_cast<char>(unit & 0xffU);
    const auto high = static_cast<char>(unit >> 8U);
    bytes += big_endian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

TEST_F(Table, ReadsEveryEncodingAlike) {
  const std::u16string wide = u"host_name,size\r\n\u4e3b\u673a,1\r\n";
  for (const std::string& bytes :
       {std::string("host_name,size\n主机,1"), std::string("\xef\xbb\xbfhost_name,size\r主机,1\r"),
        utf16(u"\ufeff" + wide, false), utf16(u"\ufeff" + wide, true), utf16(wide, false), utf16(wide, true),
        std::string("host_name,size\r\n\xd6\xf7\xbb\xfa,1\r\n")}) {
    EXPECT_EQ(read(bytes), "2:主机|1|;");
  }
  EXPECT_EQ(read("host_name,size\nZ\xfcrich,1\n"), "2:Zürich|1|;");
  EXPECT_EQ(text_of(findings), "");
}

TEST_F(Table, FindsTheSeparatorAndTheColumns) {
  EXPECT_EQ(read("Size;Host Name\n1,5KB;a\n"), "2:a|1500|;");
  EXPECT_EQ(read("NOTE\thost-name\tsize\n\t a \t2\n"), "2:a|2|;");
  EXPECT_EQ(read("sep=;\nhost_name;size;;\na;3;;\n"), "3:a|3|;");
  EXPECT_EQ(text_of(findings), "");
}

TEST_F(Table, CountsLinesPastBlankRowsAndQuotedBreaks) {
  EXPECT_EQ(read("\nhost_name,size,note\n\n,,\n\"a,\"\"b\"\"\",1,\"two\nlines\"\nc,2\n"),
            "5:a,\"b\"|1|two\nlines;7:c|2|;");
}

TEST_F(Table, ReportsWhatItSkips) {
  EXPECT_EQ(read("Hosts of hall 2\nhost_name,size,ntoe\na,1,x\n"), "3:a|1|;");
  EXPECT_THAT(text_of(findings), StartsWith("note title-row"));
  EXPECT_THAT(text_of(findings), HasSubstr("t.csv:2: the column 'ntoe' is not read"));
  EXPECT_THAT(findings.back().remedy, HasSubstr("Did you mean 'note'?"));
}

TEST_F(Table, RefusesFaultsWithTheirLine) {
  EXPECT_THAT(fault("host_name,szie\n"),
              HasSubstr("t.csv:1: the header row has no column 'size'\n  Rename 'szie'"));
  EXPECT_THAT(fault("host_name,size,Size\n"), HasSubstr("t.csv:1: the column 'size' stands twice"));
  EXPECT_THAT(fault("host_name,size\na,1\n\nb,\n"), HasSubstr("t.csv:4: the column 'size' is empty"));
  EXPECT_THAT(fault("host_name,size\na,1,000\n"), HasSubstr("t.csv:2: cell 3, '000', has no column"));
  EXPECT_THAT(fault("host_name;size\na;1,000\n"), HasSubstr("t.csv:2: size: the comma in '1,000' may mark"));
  EXPECT_THAT(fault("host_name,size\na,1\n\"b,2\nc,3\n"), HasSubstr("t.csv:3: a quote opens"));
  EXPECT_THAT(fault(""), HasSubstr("no column 'host_name'"));
  EXPECT_THAT(fault("PK\x03\x04zip"), HasSubstr("workbook"));
  EXPECT_THAT(fault(std::string("host_name,size\na") + '\0'), HasSubstr("t.csv:2: a zero byte"));
}

TEST(CsvWriter, GuardsFormulasAndMarksOtherScripts) {
  CsvWriter ascii;
  ascii.row({"=1+1", "a,b", "say \"x\"", "", "@x"});
  EXPECT_EQ(std::move(ascii).finish(), "'=1+1,\"a,b\",\"say \"\"x\"\"\",,'@x\n");
  CsvWriter accented;
  accented.row({"é"});
  EXPECT_EQ(std::move(accented).finish(), "\xef\xbb\xbfé\n");
}

TEST_F(Table, ReadsBackWhatTheWriterWrote) {
  for (const std::string name :
       {"=cmd()", "+1", "-a", "@a", "'=a", "''-a", "'plain", "=\"a\",b", "a;b", "主机"}) {
    CsvWriter csv;
    csv.row({"host_name", "size"});
    csv.row({name, "1"});
    EXPECT_EQ(read(std::move(csv).finish()), "2:" + name + "|1|;");
  }
}

}  // namespace
}  // namespace closwright::base

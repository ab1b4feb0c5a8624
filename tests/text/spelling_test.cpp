#include <fmt/format.h>

#include "tests/text/folder.hpp"

namespace twinbench::text {
namespace {

const Flags kOddCellsAreOther = {{"--odd-cells", "other"}};

class TextSpellings : public testing::DeviceTest {
 protected:
  void expect_answer(const std::string& bytes, const std::string& summary,
                     const Flags& flags = {}) {
    const DataFolder folder({{"a.txt", bytes}});
    const testing::Outcome outcome = testing::run_case(*folder.cases(flags, 64)[1], device());
    EXPECT_FALSE(outcome.finding) << bytes;
    EXPECT_EQ(summary_of(outcome.answer["groups"][0]), summary) << bytes;
  }
};
TWINBENCH_ON_EVERY_DEVICE(TextSpellings);

TEST_P(TextSpellings, AnyMinusSignMakesANumberNegative) {
  const std::string summary = "3 rows; h 3+0 0..8 =12; c 3+0 -18.5..2.5 =-16.25";
  for (const std::string minus :
       {"\u2212", "\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\uFE63", "\uFF0D", "\x96"}) {
    expect_answer(fmt::format("h,c\n0,{0}18.5\n4,\"{0}25e{0}2\"\n8,2.5\n", minus), summary);
  }
  expect_answer(as_utf16(u"h c\n0 \u221218,5\n4 \u22120,25\n8 2,5\n"), summary);
  expect_answer("\u22121;\u22122\n3;4\n", "2 rows; - 2+0 -1..3 =2; - 2+0 -2..4 =2");
  expect_answer("a,b\n1,1\n1\u20132,2\n\u2013,3\n\u2212\u22124,4\n5,5\n",
                "5 rows; a 2+3 1..5 =6; b 5+0 1..5 =15", kOddCellsAreOther);
}

TEST_P(TextSpellings, FullWidthDigitsAreDigitsButNoOtherLookalikeIs) {
  expect_answer("a,b\n１２,２４０．５\n－２,1\n",
                "2 rows; a 2+0 -2..12 =10; b 2+0 1..240.5 =241.5");
  expect_answer("a,b\n1,1\n１０²,2\n①,3\n１，２３４,4\n5,5\n",
                "5 rows; a 2+3 1..5 =6; b 5+0 1..5 =15", kOddCellsAreOther);
}

TEST_P(TextSpellings, CodeFencesAndUnitsOfDashesAreNoRows) {
  const std::string summary = "2 rows; k 0+2 .. =0; n 2+0 1..2 =3";
  for (const char* bytes : {"```csv\nk,n\nx,1\ny,2\n```\n", "```\r\nk n\r\nx 1\r\ny 2\r\n```",
                            "```\nk,n\nx,1\ny,2\nTotal,3\n```\n", "k,n\n,-\nx,1\ny,2\n"}) {
    expect_answer(bytes, summary);
  }
  expect_answer("```text\n1\n2\n```\n", "2 rows; - 2+0 1..2 =3");
}

TEST_P(TextSpellings, ANumberMayCarryTheUnitThatItsHeaderNames) {
  expect_answer(
      "index, power.draw [W], utilization.gpu [%], memory.used [MiB], fan.speed [%]\n"
      "0, 58.40 W, 0 %, 4 MiB, [N/A]\n0, [N/A], 98 %, 7312 MiB, [N/A]\n0, 301.10 W, 100 %, 2890 "
      "MiB, [N/A]\n",
      "3 rows; index 3+0 0..0 =0; power.draw [W] 2+1 58.4..301.1 =359.5; "
      "utilization.gpu [%] 3+0 0..100 =198; memory.used [MiB] 3+0 4..7312 =10206; fan.speed [%] "
      "0+3 .. =0");
  expect_answer("CO2 (ppm);m_kg;Price in €;Load %\n412 ppm;1,5kg;2\u00A0€;5%\n8 ppm;2 kg;-€3;7\n",
                "2 rows; CO2 (ppm) 2+0 8..412 =420; m_kg 2+0 1.5..2 =3.5; Price in € 2+0 -3..2 "
                "=-1; Load % 2+0 5..7 =12");
  expect_answer("CO2 [ppm],T/\xB0K\n1 ppm,3\xB0K\n2 ppm,4\xB0K\n",
                "2 rows; CO2 [ppm] 2+0 1..2 =3; T/°K 2+0 3..4 =7");
}

TEST_P(TextSpellings, AccountantsNegativesAndCurrenciesAreRead) {
  for (const char* cells :
       {"a;(1,200.50)\nb;10\n", "a;1200.5-\nb;10\n", "a;-$1,200.50\nb;$10\n",
        "a;$ (1,200.50)\nb;$ 10\n", "a;(£1200.5)\nb;£10\n", "a;$-1200.5\nb;10\n",
        "a;-1.200,50 €\nb;10\u00A0€\n", "a;1 200,5- \x80\nb;10 \x80\n",
        "a;CHF -1'200.50\nb;CHF 10\n", "a;\u2212R$1200.5\nb;R$10\n"}) {
    expect_answer(std::string("k;n\n") + cells, "2 rows; k 0+2 .. =0; n 2+0 -1200.5..10 =-1190.5");
  }
  expect_answer("n\n10\n3-", "2 rows; n 2+0 -3..10 =7");
}

TEST_P(TextSpellings, TwoSignsMakeNoNumber) {
  for (const char* cell : {"+-5", "-+5", "+5-", "++5", "(+5)", "+$-5", "+\u22125"}) {
    const std::string bytes = fmt::format("a,b\n1,2\n{},1\n7,8\n", cell);
    EXPECT_THAT(DataFolder({{"a.txt", bytes}}).refusal(), ::testing::HasSubstr("--odd-cells"))
        << cell;
    expect_answer(bytes, "3 rows; a 2+1 1..7 =8; b 3+0 1..8 =11", kOddCellsAreOther);
  }
}

TEST_P(TextSpellings, SkippedRowsDoNotReachTheDevice) {
  expect_answer("k\tn\na\t1\n\"Total\nof a\"\t1\t1\nSum\t1\nb\t2\nc\t4\n",
                "3 rows; k 0+3 .. =0; n 3+0 1..4 =7",
                {{"--totals", "skip"}, {"--odd-rows", "skip"}});
}

TEST_P(TextSpellings, NoOtherUnitIsDropped) {
  expect_answer("n,P [W],Sales (000),Block A\n1,5 W,2000,12A\n2,5 kW,3000,13A\n3,5 mW,4000,14A\n",
                "3 rows; n 3+0 1..3 =6; P [W] 1+2 5..5 =5; Sales (000) 3+0 2000..4000 =9000; Block "
                "A 0+3 .. =0",
                kOddCellsAreOther);
}

}  // namespace
}  // namespace twinbench::text

#include "results/export/formats.hpp"

#include "results/export/html.hpp"

namespace twinbench {

const std::map<std::string, std::string (*)(const Comparison&)>& export_formats() {
  static const std::map<std::string, std::string (*)(const Comparison&)> kFormats = {
      {"bmf", render_bmf},
      {"csv", render_csv},
      {"github", render_github},
      {"html", render_html},
      {"junit", render_junit},
      {"markdown", render_markdown},
      {"prometheus", render_prometheus}};
  return kFormats;
}

}  // namespace twinbench

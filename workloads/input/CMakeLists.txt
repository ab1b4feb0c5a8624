# Readers of users' files. They serve any workload and depend on none.
twinbench_library(input
  SOURCES encoding.cpp notes.cpp
          delimited/decimal_mark.cpp delimited/dialect.cpp delimited/heading.cpp
          delimited/separator.cpp
          folders/folder_list.cpp folders/selection.cpp folders/tree.cpp
          tables/cover_table.cpp tables/likeness.cpp tables/token_table.cpp
          tsplib/document.cpp tsplib/tsplib.cpp
  HOT excerpt.cpp delimited/even_lines.cpp delimited/records.cpp delimited/sample.cpp
      delimited/short_numbers.cpp delimited/spelling.cpp delimited/summary_label.cpp
  USES twinbench_results twinbench_unicode)

# Given to CMake as CMAKE_PROJECT_INCLUDE by scripts/fuzz.
add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
  -gline-tables-only)
# htslib tells only GCC that its unaligned loads are meant.
add_compile_definitions(HTS_ALLOW_UNALIGNED=0)
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS src/cli/*.c)
list(FILTER command_sources EXCLUDE REGEX "/main\\.c$")
add_executable(fuzzer tests/fuzz/fuzzer.c tests/support/parsers.c ${command_sources})
target_include_directories(fuzzer PRIVATE tests)
target_link_libraries(fuzzer PRIVATE spoor_static)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer,address,undefined)

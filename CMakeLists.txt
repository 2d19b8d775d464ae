cmake_minimum_required(VERSION 3.18)
project(spoor VERSION 0.5.0 LANGUAGES C
  DESCRIPTION "Find natural selection in population-genomic data")

option(SPOOR_TESTS "Build the tests" OFF)
option(SPOOR_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(SPOOR_WERROR "Treat compiler warnings as errors" OFF)
option(SPOOR_BUNDLE_ONLY "Build only the library that the Python and R packages carry" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
  -Wno-missing-field-initializers -fno-math-errno -fno-trapping-math
  $<$<BOOL:${SPOOR_WERROR}>:-Werror>)
if(SPOOR_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/dependencies.cmake)
include(cmake/library.cmake)
if(SPOOR_BUNDLE_ONLY)
  return()
endif()

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(spoor ${cli_sources})
target_link_libraries(spoor PRIVATE spoor_static)

file(GLOB training_sources CONFIGURE_DEPENDS training/*.c)
list(FILTER training_sources EXCLUDE REGEX "/main\\.c$")
add_library(training STATIC EXCLUDE_FROM_ALL ${training_sources})
target_link_libraries(training PUBLIC spoor_static)
add_executable(train_detector EXCLUDE_FROM_ALL training/main.c)
target_link_libraries(train_detector PRIVATE training)
file(GLOB finemap_training_sources CONFIGURE_DEPENDS training/finemap/*.c)
add_executable(train_finemap EXCLUDE_FROM_ALL ${finemap_training_sources})
target_link_libraries(train_finemap PRIVATE training)

include(cmake/install.cmake)
if(SPOOR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

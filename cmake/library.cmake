# libspoor, static and shared, from every source below src/ except the command line.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/")
set(kernel_sources ${library_sources})
list(FILTER kernel_sources INCLUDE REGEX "_kernel\\.c$")
list(FILTER library_sources EXCLUDE REGEX "_kernel\\.c$")

add_library(spoor_internals INTERFACE)
target_include_directories(spoor_internals INTERFACE include src)
target_compile_definitions(spoor_internals INTERFACE SPOOR_VERSION="${PROJECT_VERSION}")
target_link_libraries(spoor_internals INTERFACE spoor_dependencies)

add_library(spoor_objects OBJECT ${library_sources})
target_link_libraries(spoor_objects PRIVATE spoor_internals)
set(objects $<TARGET_OBJECTS:spoor_objects>)

# A *_kernel.c file is compiled once for each instruction set; see src/base/kernel.h.
macro(add_kernels instruction_set)
  add_library(spoor_${instruction_set} OBJECT ${kernel_sources})
  target_link_libraries(spoor_${instruction_set} PRIVATE spoor_internals)
  target_compile_definitions(spoor_${instruction_set} PRIVATE SPOOR_KERNEL_SET=${instruction_set})
  target_compile_options(spoor_${instruction_set} PRIVATE
    $<$<NOT:$<BOOL:${SPOOR_SANITIZE}>>:-O3> -ffp-contract=fast ${ARGN})
  list(APPEND objects $<TARGET_OBJECTS:spoor_${instruction_set}>)
endmacro()
add_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_kernels(avx2 -march=x86-64-v3)
  add_kernels(avx512 -march=x86-64-v4 -mavx512vpopcntdq -mavx512vbmi -mavx512vbmi2
    -mavx512bitalg -mprefer-vector-width=512)
endif()

# A page or script in src/ becomes the string spoor_NAME_EXTENSION, such as spoor_report_css, and
# so do the detector's weights.
file(GLOB_RECURSE embedded_files CONFIGURE_DEPENDS src/*.css src/*.js src/*.weights)
set(embedded_source "/* Generated from the files in src/ that are not C. */\n")
foreach(path ${embedded_files})
  get_filename_component(name ${path} NAME)
  string(MAKE_C_IDENTIFIER "spoor_${name}" symbol)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND embedded_source "_Alignas(64) const char ${symbol}[] = \"${bytes}\";\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endforeach()
file(GENERATE OUTPUT embedded.c CONTENT "${embedded_source}")
list(APPEND objects ${CMAKE_BINARY_DIR}/embedded.c ${CMAKE_BINARY_DIR}/sonames.c)

add_library(spoor_static STATIC ${objects})
target_link_libraries(spoor_static PUBLIC spoor_internals)
add_library(spoor_shared SHARED ${objects})
target_link_libraries(spoor_shared PRIVATE spoor_dependencies)
set_target_properties(spoor_static spoor_shared PROPERTIES OUTPUT_NAME spoor)
set_target_properties(spoor_shared PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The copy that the Python and R packages carry. It has a name of its own, so that no installed
# libspoor takes its place, and it finds its dependencies where CMake found them.
add_library(spoor_bundled SHARED EXCLUDE_FROM_ALL ${objects})
target_link_libraries(spoor_bundled PRIVATE spoor_dependencies)
target_link_options(spoor_bundled PRIVATE -s LINKER:-Bsymbolic)
set_target_properties(spoor_bundled PROPERTIES BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "${CMAKE_BUILD_RPATH}" INSTALL_RPATH_USE_LINK_PATH ON)

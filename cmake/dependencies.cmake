# Everything that libspoor links, as the one target spoor_dependencies.
find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED)
pkg_check_modules(PACKAGES REQUIRED IMPORTED_TARGET
  htslib libdeflate zlib openblas yaml-0.1 jansson cairo)

add_library(spoor_dependencies INTERFACE)
target_link_libraries(spoor_dependencies INTERFACE PkgConfig::PACKAGES OpenMP::OpenMP_C m)

# GSL is found by name, since its pkg-config file would put its own slow CBLAS before OpenBLAS.
foreach(name gsl svm linear xgboost)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  target_link_libraries(spoor_dependencies INTERFACE ${${name}_LIBRARY})
endforeach()
add_link_options(LINKER:--as-needed)

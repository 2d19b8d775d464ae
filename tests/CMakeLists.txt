# Each test_*.c is a cmocka program, and each check_*.py asks an outside judge.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC spoor_static PkgConfig::CMOCKA ${cairo_LIBRARY})

# The command again, with an allocator that fails on request.
add_executable(spoor_faulty faults/injector.c ${cli_sources})
target_link_libraries(spoor_faulty PRIVATE spoor_static)
foreach(function malloc calloc realloc reallocarray aligned_alloc strdup strndup asprintf vasprintf)
  target_link_options(spoor_faulty PRIVATE LINKER:--wrap=${function})
endforeach()

set(environment "SPOOR=$<TARGET_FILE:spoor>" "SPOOR_SOURCE=${PROJECT_SOURCE_DIR}"
  OMP_WAIT_POLICY=passive)
macro(register_test)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 600)
endmacro()

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(${name} spoor)
  register_test(${name})
endforeach()
add_dependencies(test_every_command spoor_faulty)
set_target_properties(spoor_bundled PROPERTIES EXCLUDE_FROM_ALL OFF)
target_link_libraries(test_training PRIVATE training)

file(GLOB_RECURSE check_scripts CONFIGURE_DEPENDS check_*.py)
foreach(script ${check_scripts})
  get_filename_component(name ${script} NAME_WE)
  register_test(${PROJECT_SOURCE_DIR}/scripts/python ${script})
endforeach()
# It mostly waits for Slurm, so it starts first.
set_tests_properties(check_slurm PROPERTIES COST 1000)

# What is installed, and the packages. Nothing installed names the prefix, so it can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_custom_command(OUTPUT man1/spoor.1 COMMAND ${CMAKE_COMMAND} -E rm -rf man1
  COMMAND spoor --man man1 DEPENDS spoor)
add_custom_target(installable ALL DEPENDS man1/spoor.1 spoor_shared)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME command)
set(data ${CMAKE_INSTALL_DATADIR})
install(TARGETS spoor)
install(DIRECTORY ${CMAKE_BINARY_DIR}/man1 TYPE MAN)
install(FILES packaging/spoor.bash DESTINATION ${data}/bash-completion/completions RENAME spoor)
install(FILES packaging/spoor.zsh DESTINATION ${data}/zsh/site-functions RENAME _spoor)
install(DIRECTORY examples workflow DESTINATION ${data}/spoor PATTERN .* EXCLUDE)
install(DIRECTORY docs/ TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package_files ${CMAKE_INSTALL_LIBDIR}/cmake/spoor)
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/spoor.pc.in spoor.pc @ONLY)
write_basic_package_version_file(spoor-config-version.cmake COMPATIBILITY SameMajorVersion)
set_target_properties(spoor_shared PROPERTIES EXPORT_NAME spoor)
install(TARGETS spoor_shared EXPORT spoor INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT spoor NAMESPACE spoor:: FILE spoor-config.cmake DESTINATION ${package_files})
install(FILES ${CMAKE_BINARY_DIR}/spoor-config-version.cmake DESTINATION ${package_files})
install(FILES ${CMAKE_BINARY_DIR}/spoor.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(DIRECTORY include/spoor TYPE INCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The spoor project")
set(CPACK_PACKAGE_DESCRIPTION
  "From a VCF to ranked regions, a verdict on each and a report: a command and a C library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Debian names a library's package after its soname.
list(JOIN on_demand_sonames ", " loaded_packages)
string(REPLACE ".so." "" loaded_packages "${loaded_packages}")
# Debian's other builds of OpenBLAS start threads of their own inside ours.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${loaded_packages}, libopenblas0-openmp, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS snakemake)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/triggers)
include(CPack)

add_custom_target(packages DEPENDS installable COMMAND ${CMAKE_CPACK_COMMAND}
  COMMAND ${PROJECT_SOURCE_DIR}/packaging/tarball ${CMAKE_BINARY_DIR}
    spoor-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}.tar.gz)
